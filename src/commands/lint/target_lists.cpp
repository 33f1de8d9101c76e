#include "commands/lint/target_lists.hpp"

#include <algorithm>

#include "base/util/text.hpp"

namespace gfxstack::lint {
namespace {

bool is_target_option(std::string_view name) {
  return util::matches_any({"*arch*", "*target*", "*gpu*", "*gfx*"}, util::lower(name));
}

// Returns the values of the options among these words that may hold targets.
std::vector<std::string> target_values(const std::vector<std::string>& words) {
  std::vector<std::string> values;
  for (std::size_t i = 0; i < words.size(); ++i) {
    const std::size_t equals = words[i].rfind('=');
    if (equals != std::string::npos && is_target_option(words[i].substr(0, equals)))
      values.push_back(words[i].substr(equals + 1));
    if (equals == std::string::npos && i + 1 < words.size() && words[i].starts_with('-') && is_target_option(words[i]))
      values.push_back(words[i + 1]);
  }
  return values;
}

std::vector<std::string> variables_read_by(const Compilation& build, const Subject& subject) {
  if (build.tool == Compilation::Tool::hipcc) return {"HCC_AMDGPU_TARGET"};
  if (build.project != nullptr && !build.project->variable.empty()) return {build.project->variable};
  return build.tool == Compilation::Tool::python && subject.is_for_rocm ? std::vector<std::string>{"PYTORCH_ROCM_ARCH"}
                                                                        : std::vector<std::string>();
}

// A build takes its list from its command line, or else from a variable.
std::vector<std::string> lists_given_to(const Compilation& build, const Subject& subject) {
  const auto variable = [&](const std::string& name) {
    return subject.trace.variable(*build.command, name).value_or("");
  };
  std::vector<std::string> words;
  for (const Argument& word : arguments_of(*build.command)) words.push_back(word.text);
  const std::string cmake_arguments = build.tool == Compilation::Tool::python ? variable("CMAKE_ARGS") : "";
  for (const std::string_view word : util::split(cmake_arguments, " \t\n")) words.emplace_back(word);
  std::vector<std::string> lists = target_values(words);
  std::erase_if(lists, [](const std::string& value) { return is_known(value) && !util::contains(value, "gfx"); });
  if (lists.empty()) std::ranges::transform(variables_read_by(build, subject), std::back_inserter(lists), variable);
  return lists;
}

}  // namespace

std::vector<gpu::Target> targets_in(std::string_view text, const gpu::Table& table) {
  std::vector<gpu::Target> targets;
  for (const std::string_view word : util::split(text, ";, '\"")) {
    const std::optional<gpu::Target> target = gpu::Target::parse(word);
    if (!target || table.find(target->processor) == nullptr) return {};
    targets.push_back(*target);
  }
  return targets;
}

std::vector<TargetList> target_lists(const Subject& subject) {
  std::map<std::uint32_t, TargetList> by_place;
  for (const Compilation& build : subject.builds) {
    TargetList& list = by_place[build.span.begin];
    list.span = build.span;
    list.is_conditional = list.is_conditional || build.command->is_conditional;
    for (const std::string& text : lists_given_to(build, subject)) {
      const std::vector<gpu::Target> targets = targets_in(text, subject.knowledge.gpus);
      list.is_whole = list.is_whole && (text.empty() || !targets.empty());
      for (const gpu::Target& target : targets) util::add_once(list.targets, target);
    }
  }
  std::vector<TargetList> lists;
  for (const auto& [place, list] : by_place)
    if (!list.targets.empty()) lists.push_back(list);
  return lists;
}

}  // namespace gfxstack::lint
