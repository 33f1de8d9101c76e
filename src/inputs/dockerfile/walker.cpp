#include "inputs/dockerfile/walker.hpp"

#include <algorithm>

#include "base/util/text.hpp"
#include "inputs/dockerfile/word.hpp"

namespace gfxstack::dockerfile {
namespace {

constexpr std::size_t kMostTurns = 50;

bool is_true(const Pipeline& pipeline) {
  const Node& node = pipeline.commands[0];
  const std::string_view program = node.words.empty() ? "" : util::base_name(node.words[0].plain());
  return node.kind == Node::Kind::simple && (program == "true" || program == ":");
}

}  // namespace

Walker::Walker(Trace& trace, Budget& budget, std::function<bool(const Part&)> on_unset)
    : trace_(trace),
      budget_(budget),
      expander_{trace.variables, budget, std::move(on_unset), [this](const List& list) { return substitute(list); }},
      process_{.folder = trace.steps.back().folder} {}

void Walker::in_child(const std::function<void()>& action) {
  const Process parent = process_;
  const std::size_t mark = trace_.variables.mark();
  action();
  trace_.variables.restore(mark);
  process_ = parent;
}

void Walker::perhaps(const std::function<void()>& action) {
  const std::string folder = process_.folder;
  const std::size_t mark = trace_.variables.mark();
  action();
  const std::size_t end = trace_.variables.now();
  for (const std::string& name : trace_.variables.restore(mark)) {
    budget_.spend_bytes(name.size() + 1);
    const Variables::State changed = trace_.variables.at(name, end);
    if (changed.value != trace_.variables[name].value || changed.is_exported != trace_.variables[name].is_exported)
      trace_.variables.set(name, {std::string(kUnknownText), changed.is_exported});
  }
  if (process_.folder != folder) process_.folder = kUnknownText;
}

std::string Walker::substitute(const List& list) {
  output_.clear();
  in_child([&] { walk(list, {.on_failure = OnFailure::handled}); });
  return output_.substr(0, output_.find_last_not_of('\n') + 1);
}

Walker::Status Walker::walk(const List& list, const Context& context) {
  const Nesting nesting(depth_);
  Status status = Status::yes;
  std::string output;
  for (const Chain& chain : list) {
    Context inner = context;
    inner.is_last = context.is_last && &chain == &list.back();
    output_.clear();
    status = walk(chain, inner);
    output += output_;
  }
  budget_.spend_bytes(output.size());
  output_ = std::move(output);
  return status;
}

Walker::Context Walker::context_of_link(const Chain& chain, std::size_t link, std::size_t next_or,
                                        Context context) const {
  if (context.on_failure != OnFailure::stops) return context;
  if (next_or < chain.size()) {
    const bool ends_chain = next_or > 1 && !chain[next_or - 1].follows_or && is_true(chain[next_or]);
    context.on_failure = ends_chain && !context.is_enclosed ? OnFailure::forgiven : OnFailure::handled;
    context.forgiver = chain[next_or].commands[0].span;
  } else if (!context.is_last && process_.exits_on_error && link + 1 < chain.size()) {
    context.on_failure = OnFailure::skips_chain;
  } else if (!context.is_last && !process_.exits_on_error) {
    context.on_failure = context.is_inline ? OnFailure::lost_in_inline : OnFailure::lost_in_list;
  }
  return context;
}

Walker::Status Walker::walk(const Chain& chain, const Context& context) {
  Status status = Status::yes;
  std::size_t next_or = 0;
  std::string output;
  for (std::size_t link = 0; link < chain.size(); ++link) {
    const Pipeline& pipeline = chain[link];
    while (next_or < chain.size() && (next_or <= link || !chain[next_or].follows_or)) ++next_or;
    if (status == (pipeline.follows_or ? Status::yes : Status::no)) continue;
    Context inner = context_of_link(chain, link, next_or, context);
    if (pipeline.follows_or ? status == Status::no : status != Status::maybe) {
      const Status own = walk(pipeline, inner);
      status = status == Status::likely && own == Status::yes ? status : own;
      output += output_;
      continue;
    }
    inner.is_conditional = true;
    perhaps([&] { walk(pipeline, inner); });
    if (pipeline.follows_or) status = Status::likely;
    output += kUnknown;
  }
  output_ = std::move(output);
  return status;
}

Walker::Status Walker::walk(const Pipeline& pipeline, const Context& context) {
  Status status = Status::likely;
  for (const Node& node : pipeline.commands) {
    input_ = &node == pipeline.commands.data() ? std::string(kUnknownText) : output_;
    if (pipeline.commands.size() == 1) {
      status = walk(node, context);
    } else {
      Context inner = context;
      if (&node != &pipeline.commands.back() && !process_.has_pipefail && inner.on_failure == OnFailure::stops)
        inner.on_failure = OnFailure::lost_in_pipe;
      in_child([&] { status = walk(node, inner); });
    }
  }
  if (!pipeline.is_negated) return status;
  return status == Status::yes ? Status::no : status == Status::no ? Status::yes : Status::maybe;
}

Walker::Status Walker::walk(const Node& node, const Context& context) {
  budget_.spend_command();
  if (node.kind == Node::Kind::simple) return walk_simple(node, context);
  Status status = Status::likely;
  Context inner = context;
  inner.is_enclosed = context.is_enclosed || node.kind == Node::Kind::group || node.kind == Node::Kind::subshell;
  inner.is_last = context.is_last || node.kind == Node::Kind::subshell;
  if (node.kind == Node::Kind::group) status = walk(node.lists[0], inner);
  if (node.kind == Node::Kind::subshell) in_child([&] { status = walk(node.lists[0], inner); });
  if (node.kind == Node::Kind::condition) walk_condition(node, context);
  if (node.kind == Node::Kind::choice) walk_choice(node, context);
  if (node.kind == Node::Kind::for_each) walk_for_each(node, context);
  if (node.kind == Node::Kind::function) functions_[std::string(node.words[0].plain())] = node.lists.data();
  if (node.kind == Node::Kind::opaque) status = Status::maybe;
  if (node.kind == Node::Kind::loop)
    for (const List& list : node.lists)
      perhaps([&] { walk(list, {.on_failure = OnFailure::handled, .is_conditional = true}); });
  if (node.kind != Node::Kind::group && node.kind != Node::Kind::subshell) output_ = kUnknownText;
  std::string input;
  const std::string output = output_;
  const std::vector<Redirection> redirections = redirect(node, input);
  output_ = output;
  record_writes(redirections, node.span);
  return status;
}

void Walker::walk_condition(const Node& node, const Context& context) {
  Context inner = context;
  bool is_sure = true;
  for (std::size_t i = 0; i < node.lists.size(); i += 2) {
    const bool is_else = i + 1 == node.lists.size();
    const Status status =
        is_else ? Status::yes
                : walk(node.lists[i], {.on_failure = OnFailure::handled, .is_conditional = inner.is_conditional});
    if (status == Status::no) continue;
    const List& body = node.lists[is_else ? i : i + 1];
    is_sure = is_sure && status == Status::yes;
    if (is_sure) return void(walk(body, context));
    inner.is_conditional = true;
    perhaps([&] { walk(body, inner); });
    if (status == Status::yes) return;
  }
}

void Walker::walk_choice(const Node& node, const Context& context) {
  const std::string subject = expander_.whole(node.words[0]).value();
  Context inner = context;
  inner.is_conditional = true;
  bool is_sure = is_known(subject);
  for (std::size_t i = 0; i < node.lists.size(); ++i) {
    bool matches = false;
    for (const Word& word : node.patterns[i]) {
      const std::string pattern = expander_.whole(word).value();
      budget_.spend_bytes(subject.size());
      is_sure = is_sure && is_known(pattern);
      matches = matches || util::glob_match(pattern, subject);
    }
    if (is_sure && matches) return void(walk(node.lists[i], context));
    if (!is_sure) perhaps([&] { walk(node.lists[i], inner); });
  }
}

void Walker::walk_for_each(const Node& node, const Context& context) {
  std::vector<std::string> items;
  std::vector<Span> spans;
  for (const Word& word : std::span(node.words).subspan(1))
    for (const Text& item : expand(word, spans)) items.push_back(item.value());
  if (items.size() > kMostTurns) items = {std::string(kUnknownText)};
  for (const std::string& item : items) {
    trace_.variables.set(std::string(node.words[0].plain()), {item});
    walk(node.lists[0], context);
  }
}

}  // namespace gfxstack::dockerfile
