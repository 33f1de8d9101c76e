#include <fmt/core.h>

#include <algorithm>

#include "base/util/text.hpp"
#include "commands/check/roles.hpp"
#include "commands/check/rule.hpp"

namespace gfxstack::check {
namespace {

bool has_host_code_for_rocm(const Subject& subject) {
  const catalogue::Loading& loading = subject.knowledge.loading;
  return std::ranges::any_of(subject.inventory.files(), [&](const inventory::Node* file) {
    const auto is_rocm = [&](const std::string& name) { return loading.rocm.has(name); };
    return (rootfs::linking_of(file) != nullptr && uses_rocm(*file, loading)) ||
           std::ranges::any_of(file->facts().binary.gpu_code.names, is_rocm) ||
           (!subject.system.loader.has_libc() && is_in_package_for_rocm(*file, loading));
  });
}

// A package need not be a workload: bindings, transports and monitors use the GPU without kernels of their own.
void report_host_code(const std::vector<std::string>& gpus, const Subject& subject, Findings& findings) {
  const bool is_whole = subject.inventory.artifact().is_image || subject.system.loader.has_libc();
  const Severity severity = !subject.gpus_were_asked ? Severity::note : is_whole ? Severity::error : Severity::warning;
  findings
      .add(severity, "it has host code for ROCm, but no code for AMD GPUs", {},
           is_whole ? "add the workload; if it was built here, make sure that its build found a HIP compiler"
                    : "this is normal for bindings, runtimes and transports; to get a verdict, check it together with "
                      "what uses it")
      .gpus = gpus;
}

void check_no_gpu_code(const Subject& subject, Findings& findings) {
  const bool nothing_at_all = std::ranges::none_of(subject.code.rows(), &Row::counts);
  std::vector<std::string> gpus;
  for (const GpuCoverage& gpu : subject.gpus)
    if (subject.has_nothing_for(gpu)) gpus.push_back(gpu.gpu.target.id());
  if (!nothing_at_all && gpus.empty()) return;

  std::vector<const inventory::Node*> cuda;
  std::ranges::copy_if(subject.inventory.notable(), std::back_inserter(cuda),
                       [](const inventory::Node* file) { return file->facts().binary.gpu_code.has_cuda; });
  if (nothing_at_all && cuda.empty() && has_host_code_for_rocm(subject)) {
    report_host_code(gpus, subject, findings);
    return;
  }
  std::string message = nothing_at_all ? "it has no code for AMD GPUs"
                                       : "none of its libraries is made for " + util::join_words(gpus, "or");
  const auto is_for_windows = [](const inventory::Node* file) {
    return file->name.ends_with(".dll") || file->name.ends_with(".pyd");
  };
  if (nothing_at_all && std::ranges::any_of(subject.inventory.files(), is_for_windows))
    message += " on Linux (its files for Windows are not read)";
  if (!cuda.empty()) message += fmt::format(", but CUDA code for NVIDIA's in {}", util::count_of(cuda.size(), "file"));
  Finding& finding = findings.add(subject.gpus_were_asked ? Severity::error : Severity::note, message, cuda);
  finding.gpus = gpus;
  if (!cuda.empty()) finding.help = "this is a CUDA build; use the ROCm build of the same software";
}

}  // namespace

extern const Rule no_gpu_code{
    .id = "no-gpu-code",
    .summary = "there is no code for AMD GPUs, and nothing that compiles it at run time",
    .why =
        "Software with no GPU code cannot use any GPU. Usually a CPU or CUDA build was installed, or the HIP part of a "
        "build was silently skipped.",
    .remedy = "make sure that the ROCm build is installed, and that the build found a HIP compiler",
    .bad = "gpu gfx942\n/opt/app/libops.so cuda",
    .good = "gpu gfx942\n/opt/app/libops.so code=gfx942",
    .check = check_no_gpu_code,
    .properties = {.effect = Effect::leaves_unknown, .is_about_coverage = true},
};

}  // namespace gfxstack::check
