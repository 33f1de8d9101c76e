#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/util/text.hpp"
#include "commands/lint/rule.hpp"

namespace gfxstack::lint {
namespace {

std::set<const Command*> installs_and_builds(const Subject& subject) {
  std::set<const Command*> commands;
  for (const Compilation& build : subject.builds) commands.insert(build.command);
  for (const PythonCall& call : subject.python)
    if (call.installs()) commands.insert(call.command);
  for (const SystemCall& call : subject.system)
    if (call.verb == "install") commands.insert(call.command);
  return commands;
}

// A later install or build in the step may well fail for want of this one's result.
bool is_last_of_step(const Command& command, const std::set<const Command*>& commands) {
  return std::ranges::none_of(commands, [&](const Command* other) {
    return other->step == command.step && other->span.begin > command.span.begin;
  });
}

void check_swallowed_failure(const Subject& subject, Findings& findings) {
  std::set<std::uint32_t> forgivers;
  std::set<std::size_t> steps;
  const std::set<const Command*> commands = installs_and_builds(subject);
  for (const Command* command : commands) {
    const std::string what =
        "`" +
        util::one_line(shown(command->program + " " + (command->words.size() > 1 ? command->words[1].text : "")), 40) +
        "`";
    if (command->on_failure == dockerfile::OnFailure::forgiven && forgivers.insert(command->forgiver.begin).second)
      findings.add(Severity::error,
                   fmt::format("this also hides a failure of {} on {}, since it ends the whole && chain", what,
                               subject.place_of(command->span)),
                   command->forgiver, "put parentheses around the one command that may fail: (command || true)");
    const bool is_lost = command->on_failure >= dockerfile::OnFailure::skips_chain;
    const std::string_view script = subject.text_of(subject.trace.steps[command->step].span);
    // A script that reads $? tests for itself.
    if (!is_lost || !steps.insert(command->step).second || util::contains(script, "$?") ||
        util::contains(script, "PIPESTATUS"))
      continue;
    if (command->on_failure == dockerfile::OnFailure::skips_chain)
      findings.add(Severity::error,
                   "if " + what + " fails, the script goes on: `set -e` does not apply to a command before &&",
                   command->span, "separate the commands with ; or line breaks");
    else if (command->on_failure == dockerfile::OnFailure::lost_in_pipe)
      findings.add(
          subject.trace.base.is_bare && is_last_of_step(*command, commands) ? Severity::error : Severity::warning,
          "if " + what + " fails, the step goes on: a pipeline has the status of its last command", command->span,
          R"(put SHELL ["/bin/bash", "-o", "pipefail", "-c"] before this step, or `set -o pipefail` in it)");
    else if (command->on_failure == dockerfile::OnFailure::lost_in_list)
      findings.add(Severity::warning, "if " + what + " fails, the script goes on to its next command", command->span,
                   "join the commands with &&, or start the script with `set -e`");
    else
      findings.add(Severity::error, "if " + what + " fails, the inner shell goes on to its next command", command->span,
                   "start that shell with -ec, or its script with `set -e`");
  }
}

}  // namespace

extern const Rule swallowed_failure{
    .id = "swallowed-failure",
    .summary = "an install or a build can fail while its step passes",
    .why =
        "The image is then built without whatever the step should have installed. `a && b || true` also hides a "
        "failure of `a`. `set -e` does not stop for a command that is followed by &&, an inner shell does not inherit "
        "-e, and a pipe or a semicolon discards the exit status.",
    .remedy = "make the step fail when the command fails",
    .bad =
        "FROM ubuntu:24.04\n"
        "RUN apt-get install -y cmake && rm /tmp/lock || true\n",
    .good =
        "FROM ubuntu:24.04\n"
        "RUN apt-get install -y cmake && (rm /tmp/lock || true)\n",
    .check = check_swallowed_failure,
    .properties = {.reads_history = true},
};

}  // namespace gfxstack::lint
