#include <map>
#include <set>
#include "base/util/text.hpp"
#include "commands/lint/rule.hpp"

namespace gfxstack::lint {
namespace {

void check_misses(const Subject& subject, Findings& findings) {
  if (!subject.trace.is_shipped) return;
  // Any word may have made a file of that name, and an archive or a script anything.
  std::map<std::string, const Command*, std::less<>> named;
  std::set<std::size_t> opaque_steps;
  for (const Command& command : subject.trace.commands) {
    if (is_one_of(command.program, {"tar", "unzip"})) opaque_steps.insert(command.step);
    if (is_one_of(command.program, {"rm", "cd", "git"})) continue;
    for (const Argument& word : arguments_of(command)) named.emplace(util::base_name(word.text), &command);
  }
  std::map<std::size_t, const Made*> staying;
  for (const Made& made : subject.files.made)
    if (made.kind == Made::Kind::clone && made.removal == nullptr && is_known(made.path))
      staying.emplace(made.step, &made);
  for (const Removal& removal : subject.files.removals) {
    const auto found = staying.find(removal.command->step);
    if (found == staying.end() || !removal.is_recursive || removal.is_inside) continue;
    const Made& clone = *found->second;
    const std::string name(util::base_name(removal.pattern));
    const std::string start = name.substr(0, name.find_first_of("*?["));
    const auto mention = named.lower_bound(start);
    const bool is_beside = util::parent_path(removal.pattern) == util::parent_path(clone.path) && !removal.has_hit &&
                           !opaque_steps.contains(clone.step) && !start.empty() && !start.starts_with('.') &&
                           (mention == named.end() || !mention->first.starts_with(start));
    const bool is_from_within = name == util::base_name(clone.path) && is_within(removal.command->folder, clone.path) &&
                                removal.pattern == removal.command->folder + "/" + name;
    if ((is_beside || is_from_within) && removal.command > &subject.trace.commands[clone.moment] &&
        subject.files.stays(clone, subject.trace.commands[clone.moment]))
      findings.add(
          Severity::warning,
          is_beside ? "nothing created " + shown(removal.pattern) + ", and the clone in " + shown(clone.path) + " stays"
                    : "this runs inside the clone, so " + shown(clone.path) + " stays",
          removal.span, "remove " + shown(clone.path));
  }
}

}  // namespace

extern const Rule cleanup_misses{
    .id = "cleanup-misses",
    .summary = "`rm -rf` names a path that was never created, while a git clone from the same step stays",
    .why = "With -f, rm does not complain about a missing path, so nobody notices when the folder has another name.",
    .remedy = "remove the folder that the step really created",
    .bad =
        "FROM ubuntu:24.04\n"
        "RUN cd /tmp && git clone -b v4.1.6 https://github.com/open-mpi/ompi && rm -rf /tmp/openmpi-*\n",
    .good =
        "FROM ubuntu:24.04\n"
        "RUN cd /tmp && git clone -b v4.1.6 https://github.com/open-mpi/ompi && rm -rf /tmp/ompi\n",
    .check = check_misses,
};

}  // namespace gfxstack::lint
