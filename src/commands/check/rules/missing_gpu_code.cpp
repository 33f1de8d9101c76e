#include <fmt/core.h>

#include <algorithm>

#include "base/util/lists.hpp"
#include "base/util/names.hpp"
#include "base/util/some_of.hpp"
#include "base/util/text.hpp"
#include "commands/check/device_wheels.hpp"
#include "commands/check/gaps.hpp"

namespace gfxstack::check {
namespace {

constexpr std::size_t kTargetsShown = 16;

std::string cause_and_cure(const Gap& gap, const std::vector<std::string>& present) {
  const std::string& processor = gap.gpus[0]->usual().device.target.processor;
  std::vector<std::string> processors;
  for (const GpuCoverage* gpu : gap.gpus) util::add_once(processors, gpu->usual().device.target.processor);
  const std::string flag = "--offload-arch=" + util::join(processors, " --offload-arch=");
  const std::string_view gpus = processors.size() == 1 ? "the GPU" : "these GPUs";
  const inventory::Package* package = gap.row->package;
  if (gap.pieces[0]->file->uses_kpack()) {
    const std::string name = package != nullptr ? util::normal_name(package->id.name) : "NAME";
    return fmt::format(
        "its code comes in separate kpack archives; install the device package for {}, such as `{}[device-{}]`", gpus,
        name.starts_with("rocm-sdk-") ? kRocmPackage : name, util::join(processors, ",device-"));
  }
  if (!role_for(*gap.row, gap.gpus).is_needed())
    return fmt::format("the workload runs without it; if you need that feature, use a build that has {}", gpus);
  if (std::ranges::any_of(present, [&](const std::string& target) { return target.starts_with(processor + ":"); }))
    return fmt::format("the GPU runs as {}, and code that names a feature must agree with that; build with plain {}",
                       gap.gpus[0]->usual().device.target.id(), flag);
  if (package != nullptr && package->is_component())
    return fmt::format("the build of component {} ignored the GPU list; look for a hard-coded --offload-arch",
                       package->id.name);
  if (present == std::vector<std::string>{"gfx906"})
    return "gfx906 is what hipcc picks when it sees no GPU and no target; pass " + flag;
  if (package != nullptr)
    return fmt::format("install a build of {} that has {}, or rebuild it with {}", package->id.name, gpus, flag);
  return "rebuild it with " + flag;
}

// missing-device-wheel names those.
bool lacks_only_device_wheels(const Gap& gap, const Subject& subject) {
  const CodeFile& file = *gap.pieces[0]->file;
  const inventory::Package* package = file.node->owner();
  const rootfs::Environment* environment = subject.system.environment_of(*file.node);
  if (!subject.gpus_were_asked || !file.uses_kpack() || environment == nullptr || package == nullptr ||
      !package->is_python())
    return false;
  return std::ranges::none_of(gap.gpus, [&](const GpuCoverage* gpu) {
    return absent_device_wheels(*package, *environment, gpu->usual().device.target.processor).empty();
  });
}

void check_missing_gpu_code(const Subject& subject, Findings& findings) {
  const auto lacks_code = [](const PieceCoverage& piece) {
    return piece.support == Support::missing && piece.obstacle.empty();
  };
  for (const Gap& gap : find_gaps(subject, lacks_code)) {
    if (lacks_only_device_wheels(gap, subject)) continue;
    const std::vector<std::string> present = targets_of(gap.files());
    std::string message = fmt::format("{} no code for {}", gap.subject("has", "have"), gap.gpu_names());
    if (!present.empty())
      message += fmt::format("; {} {}{}", gap.files().size() == 1 ? "it has" : "they have",
                             util::some_of(present, kTargetsShown), present.size() == 1 ? " only" : "");
    Finding& finding = add_gap(gap, Severity::error, message, subject, findings);
    finding.help = cure_for_renaming(*gap.gpus[0], subject);
    if (!finding.help.empty()) continue;
    finding.help = cause_and_cure(gap, present);
    for (const GpuCoverage* gpu : gap.gpus) finding.help += gpu->override_advice();
  }
}

}  // namespace

extern const Rule missing_gpu_code{
    .id = "missing-gpu-code",
    .summary = "a file has GPU code, but none for a requested GPU",
    .why =
        "HIP loads only code that was compiled for that exact GPU, or for its family's generic target. Without it a "
        "kernel launch fails, and a program that does not check for that computes wrong results.",
    .remedy = "rebuild it for the GPU, or install a build that has it",
    .bad = "gpu gfx942\n/opt/app/copy code=gfx906",
    .good = "gpu gfx942\n/opt/app/copy code=gfx906,gfx942",
    .check = check_missing_gpu_code,
    .properties = {.is_about_coverage = true, .judges_components = true},
};

}  // namespace gfxstack::check
