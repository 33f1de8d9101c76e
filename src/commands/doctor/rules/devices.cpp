// The rules that host/faults.cpp decides, since the guard needs them too.

#include "base/util/lists.hpp"
#include "base/util/text.hpp"
#include "commands/doctor/rule.hpp"

namespace gfxstack::doctor {
namespace {

using Kind = host::Fault::Kind;

void check_driver(const Subject& subject, Findings& findings) {
  for (const std::string& argument : subject.surroundings.kernel_arguments) {
    const bool disables =
        argument == "nomodeset" || argument == "amdgpu.modeset=0" || util::glob_match("*blacklist=*amdgpu*", argument);
    if (disables && !subject.host.has_topology && !subject.host.wsl)
      return findings.add(Severity::error, "the amdgpu driver is not loaded: the kernel was started with " + argument,
                          "sudo modprobe amdgpu\nto make that last, take " + argument + " out of /etc/default/grub");
  }
  findings.add_faults(Kind::no_driver);
}

void check_permission(const Subject& subject, Findings& findings) {
  const bool is_denied = std::ranges::count(subject.faults, Kind::device_denied, &host::Fault::kind) > 0;
  if (!is_denied || !subject.container || subject.container->group_names.empty())
    return findings.add_faults(Kind::device_denied);
  for (const host::Fault& fault : subject.faults)
    if (fault.kind == Kind::device_denied)
      findings.add(Severity::error, fault.message,
                   fault.help + "\n" + util::join_words(subject.container->group_names, "and") +
                       ", given by name, got the image's numbers and not the host's");
}

void check_masks(const Subject& subject, Findings& findings) {
  findings.add_faults(Kind::mask);
  const std::vector<host::Mask>& masks = subject.host.masks;
  for (const host::Mask& mask : masks) {
    const bool is_repeated =
        std::ranges::any_of(masks, [&](const host::Mask& other) { return other.applied && other.value == mask.value; });
    if (mask.applied || is_repeated || mask.value == "\"\"") continue;
    findings.add(Severity::warning,
                 mask.variable + " is set, but " +
                     (mask.variable == host::kOpenClMask ? "only OpenCL reads it"
                                                         : "HIP reads HIP_VISIBLE_DEVICES in its place"),
                 "unset " + mask.variable + "\nor: export " + host::kHipMask + "=" + util::shell_quote(mask.value));
  }
}

}  // namespace

extern const Rule no_driver{
    .entry = {.id = "no-driver",
              .summary = "the kernel shows no AMD compute driver",
              .why = "Containers use the host's amdgpu module. No image can bring its own, and Docker Desktop's "
                     "virtual machine has none.",
              .remedy = "load amdgpu on the host, and read the kernel's log if it finds no GPU"},
    .check = check_driver,
    .is_for_run = true,
};

extern const Rule device_missing{
    .entry = {.id = "device-missing",
              .summary = "the process has no /dev/kfd, or no GPU's render node",
              .why = "HIP needs both. With /dev/dri alone, amd-smi lists a GPU that HIP cannot find.",
              .remedy = "pass --device /dev/kfd --device /dev/dri, or start the container with `gfxstack run`"},
    .check = [](const Subject&, Findings& findings) { findings.add_faults(Kind::device_missing); },
    .is_for_run = true,
};

extern const Rule device_denied{
    .entry = {.id = "device-denied",
              .summary = "the process may not open /dev/kfd or a render node",
              .why = "One render node without permission keeps HIP from starting, even if a mask leaves that GPU out. "
                     "A group given by name is looked up in the image, whose numbers are not the host's.",
              .remedy =
                  "join the devices' group; for a container, add it by number, or on rootless Podman as keep-groups"},
    .check = check_permission,
    .is_for_run = true,
};

extern const Rule no_usable_gpu{
    .entry = {.id = "no-usable-gpu",
              .summary = "the driver is loaded, but the process gets no GPU",
              .why = "A device cgroup gives every GPU to other jobs, or the driver has failed to set them up.",
              .remedy = "ask the scheduler for a GPU, or read the kernel's log"},
    .check = [](const Subject&, Findings& findings) { findings.add_faults(Kind::no_gpu); },
    .is_for_run = true,
};

extern const Rule bad_mask{
    .entry = {.id = "bad-mask",
              .summary = "a visibility mask loses GPUs by mistake, or is not read",
              .why = "The run time silently stops at the first entry that it cannot use. ROCR_VISIBLE_DEVICES "
                     "renumbers the GPUs, and HIP's or CUDA's mask then counts among those that are left.",
              .remedy = "set one mask only"},
    .check = check_masks,
    .is_for_run = true,
};

}  // namespace gfxstack::doctor
