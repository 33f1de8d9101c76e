#include <fmt/core.h>

#include <algorithm>

#include "base/util/text.hpp"
#include "commands/check/device_wheels.hpp"
#include "commands/check/rule.hpp"

namespace gfxstack::check {
namespace {

void check_missing_device_wheel(const Subject& subject, Findings& findings) {
  if (!subject.gpus_were_asked) return;
  for (const GpuCoverage& gpu : subject.gpus) {
    for (const MissingWheels& missing : missing_device_wheels(subject, gpu)) {
      const inventory::Package& package = *missing.package;
      Finding& finding =
          findings.add(missing.is_served ? Severity::note : Severity::error,
                       fmt::format("{} gets its code for {} from {}, which is not installed", package.title(),
                                   gpu.usual().device.target.processor, util::join_words(missing.names, "and")),
                       {package.metadata}, "install " + util::shell_quote(missing.requirement));
      finding.gpus = {gpu.gpu.target.id()};
      finding.package = package.id.name;
      finding.subjects = missing.names;
    }
  }
}

}  // namespace

extern const Rule missing_device_wheel{
    .id = "missing-device-wheel",
    .summary = "a wheel's GPU code is in a separate wheel that is not installed",
    .why =
        "AMD's multi-arch wheels hold no GPU code themselves. ROCm's libraries, torch and torchvision each need a "
        "device wheel of their own.",
    .remedy = "install each of them with the extra for your GPU, such as torch[device-gfx942]",
    .bad = "gpu gfx942\n/app code=gfx942\npip /site torch 2.12 amd-torch-device-gfx942;extra=='device-gfx942'",
    .good =
        "gpu gfx942\n/app code=gfx942\npip /site torch 2.12 amd-torch-device-gfx942;extra=='device-gfx942'\npip /site "
        "amd-torch-device-gfx942 2.12",
    .check = check_missing_device_wheel,
    .properties = {.is_about_coverage = true},
};

}  // namespace gfxstack::check
