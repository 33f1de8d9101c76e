#include <fmt/core.h>

#include "commands/check/gaps.hpp"

namespace gfxstack::check {
namespace {

void check_unloadable_gpu_code(const Subject& subject, Findings& findings) {
  for (const Gap& gap : find_gaps(subject, [](const PieceCoverage& piece) { return !piece.obstacle.empty(); })) {
    const PieceCoverage& first = *gap.pieces[0];
    add_gap(gap, first.support == Support::missing ? Severity::error : Severity::warning,
            fmt::format("{} code for {} that {} cannot load: {}", gap.subject("has", "have"), gap.gpu_names(),
                        first.file->runtime.library->path(), first.obstacle),
            subject, findings);
  }
}

}  // namespace

extern const Rule unloadable_gpu_code{
    .id = "unloadable-gpu-code",
    .summary = "the GPU code is in a format that the installed HIP is too old to load",
    .why =
        "Compressed bundles, generic targets, SPIR-V and new code object versions each need a minimum ROCm release. An "
        "older runtime behaves as if the file had no code for the GPU.",
    .remedy = "build it with the compiler of the ROCm that is installed, or install a newer ROCm",
    .bad = "gpu gfx1100\n/usr/lib/libamdhip64.so.6.3.42134 elf\n/opt/app/copy code=gfx11-generic",
    .good = "gpu gfx1100\n/usr/lib/libamdhip64.so.6.4.43484 elf\n/opt/app/copy code=gfx11-generic",
    .check = check_unloadable_gpu_code,
};

}  // namespace gfxstack::check
