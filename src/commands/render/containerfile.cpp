#include "commands/render/containerfile.hpp"

#include <fmt/core.h>
#include <algorithm>
#include "base/util/error.hpp"
#include "base/util/text.hpp"
#include "base/util/value.hpp"
#include "commands/render/shell.hpp"
#include "inputs/spec/names.hpp"

namespace gfxstack::render {
namespace {

constexpr std::size_t kWidth = 100;
constexpr std::string_view kContinue = " \\\n";
constexpr std::string_view kArgumentIndent = "      ";

std::string continued(std::string_view keyword, const Words& lines) {
  return fmt::format("{} {}\n", keyword,
                     util::join(lines, std::string(kContinue) + std::string(keyword.size() + 1, ' ')));
}

// A backquote means nothing to a Containerfile, and its backslash would stay.
std::string escaped_for_instruction(std::string_view text) { return escaped(text, "\"$\\"); }

std::string printed_word(const Word& word) {
  if (util::contains(word.text, "\n"))
    throw util::Error("a Containerfile cannot hold a line break in '" + util::one_line(word.text, 60) + "'");
  if (word.kind == Word::Kind::shell) return word.text;
  const std::string quoted = util::shell_quote(word.text);
  return word.kind == Word::Kind::line && quoted == word.text ? "'" + quoted + "'" : quoted;
}

// Returns the words in groups that stay on one line, such as an option and its value.
Command grouped(const Command& command) {
  Command groups;
  bool takes_value = false;
  for (const Word& word : command) {
    const bool is_line = word.kind == Word::Kind::line;
    if (word.kind == Word::Kind::shell && word.text.starts_with(';')) {
      groups.back().text += word.text;
    } else if (takes_value && !is_line && !word.starts_line && !word.text.starts_with('-')) {
      groups.back().text += " " + printed_word(word);
    } else {
      groups.emplace_back(word).text = printed_word(word);
    }
    takes_value = !is_line && (word.text.starts_with('-') || word.text.starts_with('>'));
  }
  return groups;
}

std::string printed_command(const Command& command) {
  std::string text;
  std::size_t column = 4;
  bool follows_line = false;
  for (const Word& group : grouped(command)) {
    const bool is_line = group.kind == Word::Kind::line;
    if (!text.empty() && (is_line || follows_line || group.starts_line || column + group.text.size() >= kWidth)) {
      text.append(kContinue).append(kArgumentIndent);
      column = kArgumentIndent.size();
    } else if (!text.empty()) {
      text += ' ';
    }
    text += group.text;
    column += group.text.size() + 1;
    follows_line = is_line;
  }
  return text;
}

std::string printed_mount(const Mount& mount) {
  std::string text = "--mount=type=" + mount.type + (mount.is_required ? ",required=true" : "");
  for (const auto& [key, value] :
       {std::pair("id", mount.id), {"from", mount.from}, {"source", mount.source}, {"target", mount.target}}) {
    if (value.empty()) continue;
    if (!spec::is_plain_path(value)) throw util::Error("a mount cannot name '" + util::one_line(value, 60) + "'");
    text += fmt::format(",{}={}", key, value);
  }
  return text;
}

std::string json_array(const Words& words) {
  Words quoted;
  for (const std::string& word : words) quoted.emplace_back(util::trim(util::to_json(word, false)));
  return "[" + util::join(quoted, ", ") + "]";
}

std::string printed(const Run& step) {
  Words lines;
  for (const Mount& mount : step.mounts) lines.push_back(printed_mount(mount));
  Words commands;
  for (const Command& command : step.commands) commands.push_back(printed_command(command));
  if (step.lister.empty()) {
    lines.push_back(util::join(commands, " \\\n && "));
  } else {
    lines.push_back(fmt::format("missing=$({});", printed_command(step.lister)));
    lines.emplace_back("[ -z \"$missing\" ] || {");
    lines.push_back(util::join(commands, " \\\n && ") + "; }");
  }
  return continued("RUN", lines);
}

std::string printed(const Exec& exec) { return continued(exec.keyword, {json_array(exec.argv)}); }

std::string printed(const Copy& copy) {
  const bool is_plain = spec::is_plain_path(copy.source) && spec::is_plain_path(copy.destination);
  return fmt::format("COPY {}{}\n", copy.stage.empty() ? "" : "--from=" + copy.stage + " ",
                     is_plain ? copy.source + " " + copy.destination : json_array({copy.source, copy.destination}));
}

std::string printed(const Env& env) {
  Words pairs;
  for (const auto& [name, value] : env.variables) {
    const bool is_plain = util::shell_quote(value) == value;
    pairs.push_back(name + "=" + (is_plain ? value : '"' + with_references(value, escaped_for_instruction) + '"'));
  }
  if (!env.path_folders.empty()) pairs.push_back("PATH=" + util::join(env.path_folders, ":") + ":$PATH");
  return continued("ENV", pairs);
}

std::string printed(const Label& label) {
  Words pairs;
  for (const auto& [name, value] : label.labels)
    pairs.push_back(fmt::format("{}=\"{}\"", name, escaped_for_instruction(value)));
  return continued("LABEL", pairs);
}

std::string printed(const Unpack& unpack) { return "ADD " + unpack.archive + " /\n"; }

std::string printed(const Workdir& workdir) { return "WORKDIR " + workdir.path + "\n"; }

std::string printed(const User& user) { return "USER " + user.name + "\n"; }

std::string printed(const Setting& setting) { return continued(setting.keyword, {util::join(setting.words, " ")}); }

std::string printed(const Healthcheck& check) {
  return continued("HEALTHCHECK", {util::join(check.options, " "), "CMD " + json_array(check.argv)});
}

std::string copied_scripts(const Scripts& scripts) {
  Command words;
  for (const std::string& name : scripts.names) words.emplace_back(fmt::format("{}/{}", kScriptFolder, name));
  return continued("COPY", {printed_command(words + Command{scripts.folder + "/"})});
}

std::string inlined_scripts(const Scripts& scripts, const data::DataFiles& data) {
  Run step;
  if (scripts.folder != Scripts().folder) step.commands.push_back({"mkdir", "-p", scripts.folder});
  for (const std::string& name : scripts.names) {
    const std::string file = scripts.folder + "/" + name;
    step.commands.push_back(Command{"printf", "%s\\n"} + lines_of(script_text(data, name)) + Command{Shell(">"), file});
    step.commands.push_back({"chmod", "+x", file});
  }
  return printed(step);
}

}  // namespace

std::string Printer::print(const Stage& stage) const {
  std::string text = fmt::format("FROM {} AS {}\n", stage.from, stage.name);
  for (const Instruction& instruction : stage.instructions) text += print(instruction);
  return text;
}

std::string Printer::print(const Instruction& instruction) const {
  return std::visit(
      [&]<class Kind>(const Kind& each) {
        if constexpr (std::is_same_v<Kind, Scripts>) {
          return scripts_ == ScriptPlace::inlined ? inlined_scripts(each, data_) : copied_scripts(each);
        } else {
          return printed(each);
        }
      },
      instruction);
}

std::string script_text(const data::DataFiles& data, const std::string& name) {
  return data.text("stage-scripts/" + name + ".sh");
}

}  // namespace gfxstack::render
