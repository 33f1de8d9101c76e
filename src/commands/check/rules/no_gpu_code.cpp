#include <fmt/core.h>

#include <algorithm>

#include "base/util/text.hpp"
#include "commands/check/rule.hpp"

namespace gfxstack::check {
namespace {

void check_no_gpu_code(const Subject& subject, Findings& findings) {
  const bool nothing_at_all = std::ranges::none_of(subject.code.rows(), &Row::counts);
  std::vector<std::string> gpus;
  for (const GpuCoverage& gpu : subject.gpus)
    if (subject.has_nothing_for(gpu)) gpus.push_back(gpu.gpu.target.id());
  if (!nothing_at_all && gpus.empty()) return;

  std::vector<const inventory::Node*> cuda;
  std::ranges::copy_if(subject.inventory.notable(), std::back_inserter(cuda),
                       [](const inventory::Node* file) { return file->facts().binary.gpu_code.has_cuda; });
  std::string message = nothing_at_all ? "it has no code for AMD GPUs"
                                       : "none of its libraries is made for " + util::join_words(gpus, "or");
  if (!cuda.empty()) message += fmt::format(", but CUDA code for NVIDIA's in {}", util::count_of(cuda.size(), "file"));
  Finding& finding = findings.add(subject.gpus_were_asked ? Severity::error : Severity::note, message, cuda);
  finding.gpus = gpus;
  if (!cuda.empty()) finding.help = "this is a CUDA build; use the ROCm build of the same software";
}

}  // namespace

extern const Rule no_gpu_code{
    .id = "no-gpu-code",
    .summary = "there is no code for AMD GPUs, and no known library that compiles it at run time",
    .why =
        "Finding no code never means that it runs everywhere. Usually a CPU or CUDA build was installed, or the HIP "
        "part of a build was silently skipped.",
    .remedy = "make sure that the ROCm build is installed, and that the build found a HIP compiler",
    .bad = "gpu gfx942\n/opt/app/libops.so cuda",
    .good = "gpu gfx942\n/opt/app/libops.so code=gfx942",
    .check = check_no_gpu_code,
    .properties = {.effect = Effect::leaves_unknown, .is_about_coverage = true},
};

}  // namespace gfxstack::check
