#include <fmt/core.h>

#include "commands/check/load_problems.hpp"

namespace gfxstack::check {
namespace {

void check_malformed_library(const Subject& subject, Findings& findings) {
  std::map<std::string, LoadProblem> by_path;
  for (const Run& run : subject.stack.runs())
    for (const rootfs::Object& object : std::span(run.process.objects).subspan(run.first))
      if (!object.linking().defect.empty()) by_path[subject.inventory.shown_path(*object.file)].add(run, *object.file);
  for (const auto& [path, problem] : by_path)
    problem
        .report(fmt::format("the loader refuses {}: {}", path, rootfs::linking_of(problem.files[0])->defect), findings)
        .subjects = stems_of(problem.files);
}

}  // namespace

extern const Rule malformed_library{
    .id = "malformed-library",
    .summary = "a library or program has a segment that the loader refuses",
    .why =
        "Nothing that needs the file starts. The loader says \"ELF load command address/offset not page-aligned\". "
        "Usually patchelf or strip has damaged a library whose layout it did not expect.",
    .remedy = "install another build, or bundle the library again with a newer patchelf and without stripping it",
    .bad = "/opt/libops.so code=gfx942 misaligned",
    .good = "/opt/libops.so code=gfx942",
    .check = check_malformed_library,
};

}  // namespace gfxstack::check
