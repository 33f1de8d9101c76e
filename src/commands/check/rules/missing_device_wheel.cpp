#include <fmt/core.h>

#include <algorithm>

#include "base/util/text.hpp"
#include "commands/check/device_wheels.hpp"
#include "commands/check/rule.hpp"

namespace gfxstack::check {
namespace {

// Its code may be there by another route, such as a wheel for the whole family.
bool is_served(const inventory::Package& package, const GpuCoverage& gpu, const Subject& subject) {
  bool has_split_code = false;
  for (std::size_t index = 0; index < subject.code.rows().size(); ++index) {
    const Row& row = subject.code.rows()[index];
    if (row.package != &package || std::ranges::none_of(row.files(), &CodeFile::uses_kpack)) continue;
    if (gpu.usual().rows[index].support <= Support::partial) return false;
    has_split_code = true;
  }
  return has_split_code;
}

void check_missing_device_wheel(const Subject& subject, Findings& findings) {
  if (!subject.gpus_were_asked) return;
  for (const rootfs::Environment& environment : subject.system.environments) {
    for (const inventory::Package* package : environment.distributions) {
      for (const GpuCoverage& gpu : subject.gpus) {
        const std::string& processor = gpu.usual().device.target.processor;
        const std::vector<std::string> absent = absent_device_wheels(*package, environment, processor);
        if (absent.empty()) continue;
        Finding& finding = findings.add(is_served(*package, gpu, subject) ? Severity::note : Severity::error,
                                        fmt::format("{} gets its code for {} from {}, which is not installed",
                                                    package->title(), processor, util::join_words(absent, "and")),
                                        {package->metadata});
        finding.gpus = {gpu.gpu.target.id()};
        finding.package = package->id.name;
        finding.subjects = absent;
        finding.help = "install " + util::shell_quote(fmt::format("{}[device-{}]=={}", package->id.name, processor,
                                                                  package->id.version));
      }
    }
  }
}

}  // namespace

extern const Rule missing_device_wheel{
    .id = "missing-device-wheel",
    .summary = "a wheel's GPU code is in a separate wheel that is not installed",
    .why =
        "AMD's multi-arch wheels hold no GPU code themselves. ROCm's libraries, torch and torchvision each need a "
        "device "
        "wheel of their own.",
    .remedy = "install each of them with the extra device-GPU",
    .bad = "gpu gfx942\n/app code=gfx942\npip /site torch 2.12 amd-torch-device-gfx942;extra=='device-gfx942'",
    .good =
        "gpu gfx942\n/app code=gfx942\npip /site torch 2.12 amd-torch-device-gfx942;extra=='device-gfx942'\npip /site "
        "amd-torch-device-gfx942 2.12",
    .check = check_missing_device_wheel,
};

}  // namespace gfxstack::check
