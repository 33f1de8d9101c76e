// The walker's part for one command: its words, redirections and builtins.

#include <algorithm>

#include "base/util/lists.hpp"
#include "base/util/names.hpp"
#include "base/util/text.hpp"
#include "inputs/dockerfile/walker.hpp"
#include "inputs/dockerfile/word.hpp"

namespace gfxstack::dockerfile {
namespace {

constexpr std::size_t kPositions = 9;

bool is_assignment(std::string_view text) {
  const std::size_t equals = text.find('=');
  if (equals == std::string_view::npos || equals == 0) return false;
  return util::is_variable_name(text.substr(0, text[equals - 1] == '+' ? equals - 1 : equals));
}

bool is_assignment(const Word& word) {
  const Part& first = word.parts[0];
  return first.kind == Part::Kind::literal && !first.is_quoted && is_assignment(first.text.value());
}

bool is_declaration(std::string_view program) { return is_one_of(program, {"export", "local", "readonly", "declare"}); }

bool makes_sh_bash(const Command& command) {
  const std::string& last = command.words.back().text;
  return command.program == "dpkg-reconfigure"
             ? last == "dash"
             : is_one_of(command.program, {"ln", "cp", "mv"}) && last.ends_with("bin/sh");
}

}  // namespace

void Walker::run(const std::vector<Text>& words, Span span) {
  const std::optional<ShellCall> call = shell_call(words);
  if (call && call->script && *call->script < words.size()) return run_shell(*call, words[*call->script], {});
  Node node{.span = span};
  for (const Text& word : words) node.words.push_back({{{.is_quoted = true, .text = word}}, word.span()});
  in_child([&] { walk(node, {}); });
}

void Walker::run_shell(const ShellCall& call, const Text& script, Context context) {
  in_child([&] {
    process_.exits_on_error = call.exits_on_error;
    process_.has_pipefail = call.has_pipefail;
    process_.shell = call.program == "sh"     ? trace_.base.shell
                     : call.program == "bash" ? Base::Shell::bash
                                              : Base::Shell::dash;
    context.is_last = true;
    run_text(script, context);
  });
}

void Walker::run_text(const Text& script, const Context& context) {
  // Its tree takes many times the memory of its text.
  budget_.spend_bytes(4 * script.size());
  const Script& parsed = *scripts_.emplace_back(std::make_unique<Script>(parse_shell(script, depth_)));
  for (const Oddity& oddity : parsed.oddities) {
    if (oddity.kind == Oddity::Kind::bash_only) note_bash_only(oddity.span, oddity.what);
    // Unknown text may hold what the syntax lacks, but it cannot end a command that goes on after it.
    if (oddity.kind == Oddity::Kind::stray_keyword ||
        (oddity.kind == Oddity::Kind::syntax_error && is_known(script.value())))
      trace_.oddities.push_back(oddity);
  }
  walk(parsed.list, context);
}

void Walker::note_bash_only(Span span, std::string what) {
  if (process_.shell == Base::Shell::dash) trace_.oddities.push_back({Oddity::Kind::bash_only, span, std::move(what)});
}

std::vector<Text> Walker::expand(const Word& word, std::vector<Span>& spans) {
  const Nesting nesting(depth_);
  const std::vector<Word> alternatives = brace_alternatives(word);
  if (!alternatives.empty()) note_bash_only(word.span, "a list in braces");
  std::vector<Text> fields;
  for (const Word& alternative : alternatives) util::append(fields, expand(alternative, spans));
  if (!alternatives.empty()) return fields;
  fields = expander_.fields(word);
  spans.insert(spans.end(), fields.size(), word.span);
  return fields;
}

void Walker::assign(const Text& assignment, Span span, bool exports) {
  const std::string& text = assignment.value();
  std::string name = text.substr(0, text.find('='));
  std::string value = text.substr(name.size() + 1);
  if (name.ends_with('+')) {
    name.pop_back();
    value = trace_.variables[name].value.value_or(std::string(kUnknownText)) + value;
    budget_.spend_bytes(value.size());
  }
  trace_.settings.push_back({Setting::Kind::shell, name, value, span, trace_.steps.size() - 1});
  trace_.variables.set(name, {std::move(value), exports || trace_.variables[name].is_exported});
}

std::vector<Redirection> Walker::redirect(const Node& node, std::string& input) {
  std::vector<Redirection> redirections;
  for (const Redirect& one : node.redirects) {
    std::string target = expander_.whole(*one.target).value();
    if (util::contains(one.operation, "<<")) {
      input = std::move(target);
    } else {
      redirections.push_back({one.operation, std::move(target), one.span});
    }
  }
  return redirections;
}

void Walker::record_writes(const std::vector<Redirection>& redirections, Span span) {
  for (const Redirection& one : redirections)
    if (is_one_of(one.operation, {">", ">>", "1>", "1>>", ">|", "&>"}))
      trace_.writes.push_back(
          {path_in(process_.folder, one.target), std::exchange(output_, ""), span, trace_.steps.size() - 1});
}

const Command& Walker::record(std::span<const Text> words, std::span<const Span> spans, Span span,
                              const Context& context) {
  Command command{.program = std::string(util::base_name(words[0].value())),
                  .folder = process_.folder,
                  .span = span,
                  .step = trace_.steps.size() - 1,
                  .moment = trace_.variables.now(),
                  .is_conditional = context.is_conditional,
                  .on_failure = context.on_failure,
                  .forgiver = context.forgiver};
  for (std::size_t i = 0; i < words.size(); ++i) command.words.push_back({words[i].value(), spans[i]});
  return trace_.commands.emplace_back(std::move(command));
}

Walker::Status Walker::walk_simple(const Node& node, const Context& context) {
  std::string input = input_;
  std::vector<Text> words;
  std::vector<Span> spans;
  bool takes_assignments = true;
  for (const Word& word : node.words) {
    const bool assigns = is_assignment(word);
    takes_assignments = takes_assignments && (assigns || is_declaration(word.plain()));
    if (assigns && takes_assignments) spans.push_back(word.span);
    util::append(words, assigns && takes_assignments ? std::vector{expander_.whole(word)} : expand(word, spans));
  }
  const std::vector<Redirection> redirections = redirect(node, input);

  const std::size_t mark = trace_.variables.mark();
  const bool has_program = !std::ranges::all_of(words, [](const Text& word) { return is_assignment(word.value()); });
  std::size_t at = 0;
  for (std::size_t length = 1; at < words.size() && length > 0; at += length) {
    const bool assigns = is_assignment(words[at].value());
    if (assigns) assign(words[at], spans[at], has_program);
    length = assigns ? 1 : length_of_wrapper(std::span(words).subspan(at));
  }
  output_.clear();
  if (at == words.size()) return Status::likely;

  // A copy, since what it calls adds more.
  const Command command = record(std::span(words).subspan(at), std::span(spans).subspan(at), node.span, context);
  trace_.commands.back().redirections = redirections;
  const std::optional<ShellCall> shell = shell_call(std::span(words).subspan(at));
  Context inner = context;
  inner.is_inline = true;
  if (shell && shell->script && at + *shell->script < words.size())
    run_shell(*shell, words[at + *shell->script], inner);
  for (const Redirect& one : node.redirects)
    if (shell && !shell->script && !shell->runs_file && util::contains(one.operation, "<<"))
      run_shell(*shell, expander_.whole(*one.target), inner);
  trace_.variables.restore(mark);

  const Status status = run_builtin(command, std::span(words).subspan(at), context);
  output_ = is_one_of(command.program, {"cd", "true", ":"}) ? "" : output_of(command, input, process_.shell);
  for (const Argument& word : std::span(command.words).subspan(1)) {
    if (command.program != "tee" || word.text.starts_with('-')) continue;
    budget_.spend_bytes(output_.size());
    trace_.writes.push_back({path_in(command.folder, word.text), output_, node.span, command.step});
  }
  record_writes(redirections, node.span);
  return status;
}

void Walker::change_folder(const Command& command) {
  const std::string& last = command.words.back().text;
  std::string folder = path_in(process_.folder, command.words.size() == 1 ? "~" : last);
  if (last == "-") folder = process_.last_folder.empty() ? kUnknownText : process_.last_folder;
  if (command.program == "pushd" && process_.pushed.size() < kDeepestNesting)
    process_.pushed.push_back(process_.folder);
  if (command.program == "popd") {
    folder = process_.pushed.empty() ? kUnknownText : process_.pushed.back();
    if (!process_.pushed.empty()) process_.pushed.pop_back();
  }
  process_.last_folder = std::exchange(process_.folder, folder);
  trace_.variables.set("PWD", {folder});
}

void Walker::call(const List& function, const Command& command, Context context) {
  // It is out of sight meanwhile, so that recursion ends.
  const auto entry = functions_.extract(command.program);
  std::vector<std::string> all;
  for (const Argument& word : std::span(command.words).subspan(1)) all.push_back(word.text);
  std::map<std::string, Variables::State> outer{{"@", trace_.variables["@"]}};
  trace_.variables.set("@", {util::join(all, " ")});
  for (std::size_t i = 0; i < kPositions; ++i) {
    const std::string name = std::to_string(i + 1);
    outer[name] = trace_.variables[name];
    trace_.variables.set(name, {i < all.size() ? all[i] : ""});
  }
  context.is_last = true;
  walk(function, context);
  for (const auto& [name, state] : outer) trace_.variables.set(name, state);
  functions_[command.program] = &function;
}

Walker::Status Walker::run_builtin(const Command& command, std::span<const Text> words, const Context& context) {
  const std::string& program = command.program;
  if (is_one_of(program, {"source", "pushd", "popd", "declare", "shopt"}))
    note_bash_only(command.words[0].span, "`" + program + "`");
  if (is_one_of(program, {"cd", "pushd", "popd"})) change_folder(command);
  if (makes_sh_bash(command)) trace_.base.shell = Base::Shell::bash;
  for (std::size_t i = 1; i < words.size(); ++i) {
    const std::string& word = words[i].value();
    if (is_declaration(program) && is_assignment(word)) assign(words[i], command.words[i].span, program == "export");
    if (program == "export" && util::is_variable_name(word))
      trace_.variables.set(word, {trace_.variables[word].value, true});
    if (program == "unset" && util::is_variable_name(word)) trace_.variables.set(word, {});
    if (program == "read" && util::is_variable_name(word)) trace_.variables.set(word, {std::string(kUnknownText)});
    if (program == "set" && (word == "errexit" || (word.find_first_of("-+") == 0 && util::contains(word, "e"))))
      process_.exits_on_error = !words[word == "errexit" ? i - 1 : i].value().starts_with('+');
    if (program == "set" && word == "pipefail") process_.has_pipefail = !words[i - 1].value().starts_with('+');
    if (is_one_of(program, {"[", "test"}) && word == "==") note_bash_only(command.words[i].span, "`==` in a test");
    if (program == "shift" || (program == "set" && word == "--"))
      trace_.variables.set("@", {std::string(kUnknownText)});
  }
  const bool only_activates = words.size() > 1 && util::contains(words[1].value(), "activate");
  if (!is_known(program) || program == "eval" ||
      (program == "export" && !is_known(words.back().value().substr(0, 1))) ||
      (is_one_of(program, {".", "source"}) && !only_activates))
    trace_.variables.cloud();
  if (program == "eval" && words.size() == 2) run_text(words[1], context);
  if (functions_.contains(program)) call(*functions_.at(program), command, context);

  if (is_one_of(program, {"true", ":", "false"})) return program == "false" ? Status::no : Status::yes;
  if (!is_one_of(program, {"[", "test", "grep", "command", "which"})) return Status::likely;
  const std::optional<bool> result = is_one_of(program, {"[", "test"}) ? result_of_test(command) : std::nullopt;
  return !result ? Status::maybe : *result ? Status::yes : Status::no;
}

}  // namespace gfxstack::dockerfile
