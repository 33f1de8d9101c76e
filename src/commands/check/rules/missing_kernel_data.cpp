#include <fmt/core.h>

#include "base/util/text.hpp"
#include "commands/check/gaps.hpp"

namespace gfxstack::check {
namespace {

void report(const Row& row, const RowCoverage& first, const std::vector<std::string>& gpus, const Subject& subject,
            Findings& findings) {
  const Severity severity = subject.gpus_were_asked ? row.role.severity() : Severity::note;
  const std::string example = gpus.size() > 1 && first.place->folder != nullptr ? fmt::format("for {}, ", gpus[0]) : "";
  Finding& finding =
      findings.add(severity,
                   fmt::format("{} has no kernel data for {}: {}{}{}", row.title(), util::join_words(gpus, "or"),
                               example, first.data.detail, row.role.consequence()),
                   {first.place->library});
  finding.gpus = gpus;
  finding.subjects = first.data.absent;
  finding.subjects.push_back(row.library->name);
  if (!first.place->variable.empty())
    finding.help = fmt::format("unset {}, or point it at data that has the GPU", first.place->variable);
  if (!row.role.is_needed()) finding.help += "\nmost programs go on without it, more slowly";
  for (const GpuCoverage& gpu : subject.gpus) {
    if (gpu.gpu.target.id() != gpus[0]) continue;
    const std::string cure = cure_for_renaming(gpu, subject);
    finding.help = cure.empty() ? finding.help + gpu.override_advice() : cure;
  }
}

void check_missing_kernel_data(const Subject& subject, Findings& findings) {
  for (std::size_t index = 0; index < subject.code.rows().size(); ++index) {
    const RowCoverage* first = nullptr;
    std::vector<std::string> gpus;
    for (const GpuCoverage& gpu : subject.gpus) {
      const RowCoverage& coverage = gpu.usual().rows[index];
      if (coverage.data.support != Support::no_kernel_data || coverage.data.hiding != nullptr) continue;
      if (first == nullptr) first = &coverage;
      gpus.push_back(gpu.gpu.target.id());
    }
    if (first != nullptr && subject.code.rows()[index].counts())
      report(subject.code.rows()[index], *first, gpus, subject, findings);
  }
}

}  // namespace

extern const Rule missing_kernel_data{
    .id = "missing-kernel-data",
    .summary = "a library's kernel files are not where it looks for them, or do not cover the GPU",
    .why =
        "rocBLAS, hipBLASLt, hipSPARSELt, AOTriton and aiter load most kernels from separate files, which they find "
        "next to the library or through an environment variable. rocBLAS aborts the process if they are missing.",
    .remedy = "install a build that has the GPU, and keep all its files when copying or pruning",
    .bad = "gpu gfx942\n/lib/librocblas.so.5 code=gfx90a,gfx942\n/lib/rocblas/library/TensileLibrary_lazy_gfx90a.dat",
    .good = "gpu gfx942\n/lib/librocblas.so.5 code=gfx90a,gfx942\n/lib/rocblas/library/TensileLibrary_lazy_gfx942.dat",
    .check = check_missing_kernel_data,
    .properties = {.is_about_coverage = true, .escapes_loading = true},
};

}  // namespace gfxstack::check
