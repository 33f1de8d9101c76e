#include <set>

#include "base/util/some_of.hpp"
#include "commands/check/absent_libraries.hpp"

namespace gfxstack::check {
namespace {

void check_expected_from_system(const Subject& subject, Findings& findings) {
  constexpr std::size_t kShown = 16;
  AbsentLibraries absent(subject);
  std::set<std::string> names;
  for (const Run& run : subject.stack.runs())
    for (const rootfs::Unresolved& missing : run.process.unresolved)
      if (run.role.need != Need::never && !absent.is_complete(run) &&
          !subject.knowledge.loading.everywhere.has(missing.name) && !absent.severity(run, missing) &&
          absent.whereabouts(missing.name).off_path == nullptr)
        names.insert(missing.name);
  if (names.empty()) return;
  const std::vector<std::string> list(names.begin(), names.end());
  findings.add(Severity::note, "it expects the system to have " + util::some_of(list, kShown)).subjects = list;
}

}  // namespace

extern const Rule expected_from_system{
    .id = "expected-from-system",
    .summary = "a package or folder needs libraries that it does not include",
    .why =
        "A package is not a whole system, so this is not an error. The libraries must be present wherever it is "
        "installed.",
    .remedy = "check the image or root folder in which it is installed",
    .bad = "/opt/libops.so code=gfx942 needs=libc.so.6,libamdhip64.so.7",
    .good = "/opt/libops.so code=gfx942 needs=libc.so.6",
    .check = check_expected_from_system,
};

}  // namespace gfxstack::check
