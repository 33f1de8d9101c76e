#include <map>
#include <set>
#include "base/util/text.hpp"
#include "commands/lint/rule.hpp"

namespace gfxstack::lint {
namespace {

void check_lone_exports(const Subject& subject, Findings& findings) {
  std::map<std::size_t, const Command*> exports;
  std::set<std::size_t> busy_steps;
  for (const Command& command : subject.trace.commands) {
    if (command.program == "export") exports.emplace(command.step, &command);
    // What computes the value, as in $(...), is recorded before it.
    if (command.program != "export" && command.on_failure != dockerfile::OnFailure::handled && command.program != "set")
      busy_steps.insert(command.step);
  }
  for (const auto& [step, command] : exports)
    if (!busy_steps.contains(step) && command->redirections.empty())
      findings.add(Severity::warning, "this setting is lost when its step ends", command->span,
                   "use ENV, or export it in the step that needs it");
}

void check_profiles(const Subject& subject, Findings& findings) {
  std::set<std::string> told;
  for (const dockerfile::Write& write : subject.trace.writes) {
    if (!subject.trace.is_shipped || (!write.path.starts_with("/etc/profile") && !write.path.ends_with("bashrc")))
      continue;
    std::vector<std::string> names;
    for (std::string_view line : util::split(write.text, "\n")) {
      line = util::trim(line);
      if (!line.starts_with("export ")) continue;
      const std::string name(util::trim(line.substr(0, line.find('=')).substr(std::string_view("export").size())));
      if (util::matches_any(subject.knowledge.facts.run_time_variables, name) &&
          !subject.trace.environment.contains(name) && told.insert(name).second)
        names.push_back(name);
    }
    if (!names.empty())
      findings.add(
          Severity::warning,
          shown(util::join_words(names, "and")) +
              " will be set for interactive or login shells only, not for a command",
          write.span,
          subject.recipe.kind == dockerfile::Recipe::Kind::definition ? "set it in %environment" : "set it with ENV");
  }
}

void check_lost(const Subject& subject, Findings& findings) {
  check_lone_exports(subject, findings);
  check_profiles(subject, findings);
  std::set<std::string> told;
  for (const Argument& use : subject.trace.unset_globals)
    if (told.insert(use.text).second)
      findings.add(Severity::warning,
                   shown(use.text) + " is empty here: an ARG before the first FROM does not reach a stage", use.span,
                   "add ARG " + shown(use.text) + " after this stage's FROM");
}

}  // namespace

extern const Rule lost_setting{
    .id = "lost-setting",
    .summary = "a variable is set where the step or the program that needs it cannot see it",
    .why =
        "Each RUN starts a new shell, a stage sees only the ARGs that it declares, and `docker run IMAGE COMMAND` "
        "reads no profile.",
    .remedy = "set it with ENV, or declare the ARG in the stage",
    .bad =
        "FROM ubuntu:24.04\n"
        "RUN export GPU_ARCHS=gfx942\n",
    .good =
        "FROM ubuntu:24.04\n"
        "ARG GPU_ARCHS=gfx942\n",
    .check = check_lost,
};

}  // namespace gfxstack::lint
