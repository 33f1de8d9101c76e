#include <fmt/core.h>

#include "base/util/text.hpp"
#include "commands/check/rule.hpp"

namespace gfxstack::check {
namespace {

void check_untuned_kernel_data(const Subject& subject, Findings& findings) {
  for (std::size_t index = 0; index < subject.code.rows().size(); ++index) {
    const Row& row = subject.code.rows()[index];
    const RowCoverage* last = nullptr;
    std::vector<std::string> gpus;
    for (const GpuCoverage& gpu : subject.gpus) {
      const RowCoverage& coverage = gpu.usual().rows[index];
      if (coverage.data.support == Support::no_kernel_data || coverage.data.detail.empty()) continue;
      last = &coverage;
      gpus.push_back(gpu.gpu.target.id());
    }
    if (last == nullptr || !row.counts()) continue;
    findings
        .add(Severity::note,
             fmt::format("{} is not tuned for {}: {}", row.title(), util::join_words(gpus, "or"), last->data.detail),
             {last->place->library})
        .gpus = gpus;
  }
}

}  // namespace

extern const Rule untuned_kernel_data{
    .id = "untuned-kernel-data",
    .summary = "a library has only generic, untuned kernels for the GPU",
    .why = "The library works, but it can be several times slower than with kernels tuned for the GPU.",
    .remedy = "if speed matters, look for a release that was tuned for the GPU",
    .bad =
        "gpu gfx1201\n/lib/librocblas.so.5 code=gfx1201\n"
        "/lib/library/TensileLibrary_lazy_gfx1201.dat shards=HH_fallback\n"
        "/lib/library/HH_fallback.dat\n/lib/library/HH_fallback_gfx1201.hsaco",
    .good =
        "gpu gfx1201\n/lib/librocblas.so.5 code=gfx1201\n"
        "/lib/library/TensileLibrary_lazy_gfx1201.dat shards=HH_gfx1201\n"
        "/lib/library/HH_gfx1201.dat\n/lib/library/HH_gfx1201.co",
    .check = check_untuned_kernel_data,
};

}  // namespace gfxstack::check
