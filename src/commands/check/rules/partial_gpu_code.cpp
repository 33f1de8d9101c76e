#include <fmt/core.h>

#include "commands/check/gaps.hpp"

namespace gfxstack::check {
namespace {

void check_partial_gpu_code(const Subject& subject, Findings& findings) {
  const auto is_partial = [](const PieceCoverage& piece) {
    return piece.support == Support::partial && piece.obstacle.empty();
  };
  for (const Gap& gap : find_gaps(subject, is_partial)) {
    std::size_t matched = 0;
    std::size_t total = 0;
    for (const PieceCoverage* piece : gap.pieces) {
      matched += piece->matched;
      total += piece->file->bundles->size();
    }
    const util::Version& hip = gap.pieces[0]->file->runtime.hip;
    const bool stops_all = !hip.empty() && hip < subject.knowledge.hip.independent_bundles_since;
    add_gap(gap, stops_all ? Severity::error : Severity::warning,
            fmt::format("{} code for {} in only {} of {} bundles; {}", gap.subject("has", "have"), gap.gpu_names(),
                        matched, total,
                        stops_all ? fmt::format("in HIP {} one such gap stops all kernels", hip.major_minor())
                                  : "the kernels of the others fail when launched"),
            subject, findings);
  }
}

}  // namespace

extern const Rule partial_gpu_code{
    .id = "partial-gpu-code",
    .summary = "only part of a binary was compiled for the GPU",
    .why =
        "Each source file adds one bundle of GPU code, and HIP chooses code from each bundle separately. The library "
        "loads, and then some of its kernels fail. Before HIP 5.7 all of them do.",
    .remedy = "compile every source file, and every static library linked in, with the same targets",
    .bad = "gpu gfx942\n/opt/app/libops.so code=gfx90a,gfx942|gfx90a",
    .good = "gpu gfx942\n/opt/app/libops.so code=gfx90a,gfx942|gfx942",
    .check = check_partial_gpu_code,
    .properties = {.judges_components = true},
};

}  // namespace gfxstack::check
