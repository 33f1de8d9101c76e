#include <fmt/core.h>

#include "base/util/text.hpp"
#include "commands/check/load_problems.hpp"

namespace gfxstack::check {
namespace {

void check_executable_stack(const Subject& subject, Findings& findings) {
  const util::Version glibc = subject.system.loader.glibc_version();
  const bool forced_on = util::contains(subject.system.variables["GLIBC_TUNABLES"], "glibc.rtld.execstack=2");
  if (forced_on || (!glibc.empty() && glibc < util::Version("2.41"))) return;

  std::map<const inventory::Package*, LoadProblem> by_package;
  for (const Run& run : subject.stack.runs()) {
    // What a program needs at its start still gets one, and then so does all that it opens.
    const auto asks_at_start = [](const rootfs::Object& object) {
      return !object.after_start && object.linking().executable_stack;
    };
    if (std::ranges::any_of(run.process.objects, asks_at_start)) continue;
    for (const rootfs::Object& object : std::span(run.process.objects).subspan(run.first))
      if (object.linking().executable_stack)
        by_package[object.file->owner()].add(run, *object.file, glibc.empty() ? Severity::warning : Severity::error);
  }
  for (const auto& [package, problem] : by_package)
    problem
        .report(fmt::format(
                    "{} for an executable stack, which {} refuses to a library that is opened while a program runs",
                    problem.who(subject, "ask"), glibc.empty() ? "glibc from 2.41 on" : "glibc " + glibc.major_minor()),
                findings)
        .subjects = stems_of(problem.files);
}

}  // namespace

extern const Rule executable_stack{
    .id = "executable-stack",
    .summary = "a library asks for an executable stack, which glibc 2.41 and later refuse",
    .why =
        "Importing it fails with \"cannot enable executable stack\". The request usually comes from an assembly file "
        "without a GNU-stack note, and is not really needed.",
    .remedy = "install a newer build, link with -z noexecstack, or run `patchelf --clear-execstack` on it",
    .bad = "/usr/lib/libc.so.6 defines=GLIBC_2.41\n/opt/libops.so code=gfx942 execstack",
    .good = "/usr/lib/libc.so.6 defines=GLIBC_2.39\n/opt/libops.so code=gfx942 execstack",
    .check = check_executable_stack,
};

}  // namespace gfxstack::check
