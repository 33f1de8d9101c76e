#include "base/util/some_of.hpp"
#include "base/util/text.hpp"
#include "commands/doctor/rule.hpp"

namespace gfxstack::doctor {
namespace {

void check_host_libraries_injected(const Subject& subject, Findings& findings) {
  const std::vector<std::string> rocm{"libamd*",  "libhsa*",    "libhip*",       "libroc*",
                                      "librccl*", "libMIOpen*", "libdrm_amdgpu*"};
  std::vector<std::string> names = subject.injected_libraries;
  std::erase_if(names, [&](const std::string& name) { return !util::matches_any(rocm, name); });
  if (!names.empty()) {
    findings.add(
        Severity::warning,
        "/.singularity.d/libs has the host's " + util::some_of(names, 1) + ", which come before the image's own", {},
        "start it without --rocm; the devices are available anyway");
    return;
  }
  for (const std::string variable : {"APPTAINER_ROCM", "SINGULARITY_ROCM"})
    if (const auto value = subject.caller.variable(variable); value == "1" || value == "true")
      findings.add(Severity::warning,
                   variable + " turns on --rocm, which puts the host's libraries before the image's own", {},
                   "unset " + variable);
}

}  // namespace

extern const Rule host_libraries_injected{
    .id = "host-libraries-injected",
    .summary = "Apptainer's --rocm puts the host's libraries before the image's",
    .why =
        "The host's libraries are from another ROCm release and need another glibc. An image with its own ROCm needs "
        "only the device files.",
    .remedy = "leave --rocm out",
    .bad =
        "gpu gfx90a\n"
        "env APPTAINER_ROCM=1\n",
    .good = "gpu gfx90a\n",
    .check = check_host_libraries_injected,
    .properties = {.is_for_run = true},
};

}  // namespace gfxstack::doctor
