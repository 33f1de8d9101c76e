#include <fmt/core.h>

#include "base/util/text.hpp"
#include "commands/doctor/rule.hpp"
#include "domain/python/requirement.hpp"

namespace gfxstack::doctor {
namespace {

// A version that is not known is in no range.
bool is_in(const std::string& range, const std::string& version) {
  const util::Version numbers(version);
  return range.empty() || (!numbers.empty() && python::Requirement{.specifier = range}.allows(fmt::format(
                                                   "{}.{}.{}", numbers.part(0), numbers.part(1), numbers.part(2))));
}

bool holds(const catalogue::HostCondition& when, const Subject& subject) {
  const host::Host& host = subject.host;
  const std::optional<ImageFacts>& image = subject.image;
  const bool is_at_site =
      when.site.empty() || (image && util::lower(image->site) == when.site) || subject.devices.contains(when.device);
  return is_at_site && (!when.wsl || host.wsl) && is_in(when.kernel, host.kernel_release) &&
         (when.driver == "none" ? host.has_topology && host.driver_version.empty()
                                : is_in(when.driver, host.driver_version)) &&
         is_in(when.rocm, image ? image->rocm : "") &&
         (when.library.empty() || (image && image->libraries.contains(when.library))) &&
         (when.variable.empty() || util::matches_any(when.values, subject.caller.variable(when.variable).value_or("")));
}

void check_known_bad_host(const Subject& subject, Findings& findings) {
  for (const catalogue::KnownBad& entry : subject.known_bad) {
    if (!entry.on_host || !holds(*entry.on_host, subject)) continue;
    const catalogue::HostCondition& when = *entry.on_host;
    Gpus gpus;
    for (const host::Gpu* gpu : subject.host.visible()) {
      const auto firmware = subject.scheduler_firmware.find(gpu->node);
      if (util::matches_any(when.gpus, gpu->target.processor) &&
          (!when.scheduler_firmware ||
           (firmware != subject.scheduler_firmware.end() && firmware->second == when.scheduler_firmware)))
        gpus.push_back(gpu);
    }
    if (!when.gpus.empty() && gpus.empty()) continue;
    const std::string help =
        fmt::format("{}\nthis is {} in data/known-bad.toml, from {}", entry.remedy, entry.name, entry.source);

    findings.add(report::severity_named(entry.severity), entry.effect, gpus,
                 when.variable.empty() ? help : variable_help(subject, help, when.variable));
  }
}

}  // namespace

extern const Rule known_bad_host{
    .id = "known-bad-host",
    .summary = "public reports say that this kernel, driver or firmware fails with this GPU or ROCm",
    .why =
        "ROCm comes from the image, but the kernel, driver and firmware come from the host, and some combinations "
        "fail. Vendors backport fixes, so a version number is only a hint.",
    .remedy = "change the host or the image, as the finding recommends",
    .bad =
        "gpu gfx1151\n"
        "env HSA_ENABLE_IPC_MODE_LEGACY=1\n",
    .good = "gpu gfx1151\n",
    .check = check_known_bad_host,
    .properties = {.is_for_run = true},
};

}  // namespace gfxstack::doctor
