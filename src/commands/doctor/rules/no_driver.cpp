#include "base/util/text.hpp"
#include "commands/doctor/rule.hpp"

namespace gfxstack::doctor {
namespace {

void check_driver(const Subject& subject, Findings& findings) {
  for (const std::string& argument : subject.surroundings.kernel_arguments) {
    const bool disables =
        argument == "nomodeset" || argument == "amdgpu.modeset=0" || util::glob_match("*blacklist=*amdgpu*", argument);
    if (disables && !subject.host.has_topology && !subject.host.wsl) {
      findings.add(Severity::error, "the amdgpu driver is not loaded: the kernel was started with " + argument, {},
                   "sudo modprobe amdgpu\nto make that permanent, take " + argument + " out of /etc/default/grub");
      return;
    }
  }
  add_faults(host::Fault::Kind::no_driver, subject, findings);
}

}  // namespace

extern const Rule no_driver{
    .id = "no-driver",
    .summary = "the kernel's AMD compute driver is not available",
    .why =
        "Containers use the host's amdgpu module. No image can bring its own, and Docker Desktop's virtual machine has "
        "none.",
    .remedy = "load amdgpu on the host, and read the kernel's log if it finds no GPU",
    .bad = "no-driver\n",
    .good = "gpu gfx1100\n",
    .check = check_driver,
    .properties = {.is_for_run = true},
};

}  // namespace gfxstack::doctor
