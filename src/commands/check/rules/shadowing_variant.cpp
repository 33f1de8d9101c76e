#include <fmt/core.h>

#include "commands/check/rule.hpp"

namespace gfxstack::check {
namespace {

void check_shadowing_variant(const Subject& subject, Findings& findings) {
  for (const GpuCoverage& gpu : subject.gpus) {
    for (std::size_t index = 0; index < subject.code.rows().size(); ++index) {
      const Row& row = subject.code.rows()[index];
      const inventory::Node* hiding = gpu.usual().rows[index].data.hiding;
      if (hiding == nullptr || !row.counts()) continue;
      const Severity severity = row.role_on(gpu.gpu.target.processor).severity();
      Finding& finding = findings.add(subject.gpus_were_asked ? severity : Severity::note,
                                      fmt::format("{} is nearly empty, and hides the full kernels that {} has for {}",
                                                  hiding->path(), row.title(), gpu.gpu.target.id()),
                                      {hiding});
      finding.gpus = {gpu.gpu.target.id()};
      finding.help = "delete " + hiding->path();
    }
  }
}

}  // namespace

extern const Rule shadowing_variant{
    .id = "shadowing-variant",
    .summary = "a nearly empty variant for one xnack mode hides the full kernels",
    .why =
        "Tensile's libraries and kpack's loader try the most specific name first. Tensile, and kpack before ROCm 10, "
        "stop searching as soon as that name exists, even if it is nearly empty.",
    .remedy = "delete the variant",
    .bad =
        "gpu gfx90a\n/lib/librocblas.so.5 code=gfx90a\n/lib/rocblas/library/gfx90a/TensileLibrary_lazy_gfx90a.dat\n"
        "/lib/rocblas/library/gfx90a-xnack-/stub",
    .good = "gpu gfx90a\n/lib/librocblas.so.5 code=gfx90a\n/lib/rocblas/library/gfx90a/TensileLibrary_lazy_gfx90a.dat",
    .check = check_shadowing_variant,
    .properties = {.escapes_loading = true},
};

}  // namespace gfxstack::check
