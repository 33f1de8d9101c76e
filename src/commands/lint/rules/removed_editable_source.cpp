#include <fmt/core.h>

#include <algorithm>

#include "base/util/text.hpp"
#include "commands/lint/rule.hpp"

namespace gfxstack::lint {
namespace {

// For a folder whose origin is not known, such as one from an archive.
const Removal* removal_of_folder(const Compilation& build, const Subject& subject) {
  for (const Removal& removal : subject.files.removals)
    if (removal.command > build.command && !removal.is_inside && is_within(build.folder, removal.pattern))
      return &removal;
  return nullptr;
}

void check_removed_editable_source(const Subject& subject, Findings& findings) {
  if (!subject.trace.is_shipped) return;
  for (const Compilation& build : subject.builds) {
    if (!build.is_editable || !is_known(build.folder) || build.folder.empty()) continue;
    const Made* source = subject.files.holding(build.folder, *build.command);
    const Removal* removal = source != nullptr ? source->removal : removal_of_folder(build, subject);
    if (removal == nullptr || !removal->is_recursive || removal->command->is_conditional) continue;
    const std::string& path = source != nullptr ? source->path : removal->pattern;
    // The folder may be made again, or the package installed anew.
    const auto is_made_later = [&](const Made& made) {
      return &made != source && made.path == path && made.removal == nullptr;
    };
    const auto is_uninstalled = [&](const PythonCall& call) {
      return call.command > build.command && call.verb == "uninstall";
    };
    if (std::ranges::any_of(subject.files.made, is_made_later) || std::ranges::any_of(subject.python, is_uninstalled))
      continue;
    findings.add(Severity::error,
                 fmt::format("this removes {}, which the editable install on {} points into", shown(path),
                             subject.place_of(build.span)),
                 removal->span);
  }
}

}  // namespace

extern const Rule removed_editable_source{
    .id = "removed-editable-source",
    .summary = "the source of an editable install is removed",
    .why = "An editable install only points at its source folder. Without the folder, the import fails.",
    .remedy = "install it without -e, or keep the folder",
    .bad =
        "FROM rocm/dev-ubuntu-24.04:7.2.4\n"
        "RUN tar -xf /app.tar -C /app && pip install -e /app && rm -rf /app\n",
    .good =
        "FROM rocm/dev-ubuntu-24.04:7.2.4\n"
        "RUN tar -xf /app.tar -C /app && pip install -e /app\n",
    .check = check_removed_editable_source,
};

}  // namespace gfxstack::lint
