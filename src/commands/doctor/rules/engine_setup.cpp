#include "base/util/text.hpp"
#include "commands/doctor/rule.hpp"

namespace gfxstack::doctor {
namespace {

// A device that this user can open only as a member of its group, or null.
const host::DeviceFile* reached_by_group(const Subject& subject) {
  std::vector<const host::DeviceFile*> files{&subject.host.kfd};
  for (const host::Gpu* gpu : subject.host.visible()) files.push_back(&gpu->render);
  for (const host::DeviceFile* file : files)
    if (file->usable() && (file->mode & 06U) != 06U && file->owner != subject.caller.uid) return file;
  return nullptr;
}

void check_rootless(const Subject& subject, const engine::Runner& runner, Findings& findings) {
  const host::DeviceFile* file = reached_by_group(subject);
  if (!runner.is_rootless || file == nullptr || subject.container) return;
  const std::string need = ", and so loses the group " + std::to_string(file->group) + " that " + file->path + " needs";
  if (runner.kind() == engine::Kind::docker)
    findings.add(Severity::warning, "Docker is rootless" + need, {},
                 "sudo setfacl -m \"u:$USER:rw\" /dev/kfd /dev/dri/renderD*\nthen run as root in the container, or use "
                 "Podman with crun");
  else if (runner.runtime != "crun" && !runner.has_crun)
    findings.add(Severity::warning, "rootless Podman has no crun" + need, {},
                 "sudo apt-get install crun  # or dnf, or zypper");
}

void check_engine_setup(const Subject& subject, Findings& findings) {
  if (!subject.runner || !subject.runner->is_installed) return;
  const engine::Runner& runner = *subject.runner;
  if (!runner.fault.empty()) {
    const bool lacks_group = runner.kind() == engine::Kind::docker && util::contains(runner.fault, "permission denied");
    findings.add(Severity::warning, runner.name + " does not work: " + runner.fault, {},
                 lacks_group                             ? "sudo usermod -aG docker \"$USER\"\nthen log in again"
                 : runner.kind() == engine::Kind::docker ? "sudo systemctl start docker"
                                                         : runner.name + " info");
    return;
  }
  if (runner.is_desktop)
    findings.add(Severity::error, "docker is Docker Desktop, whose virtual machine has no AMD GPU", {},
                 "docker context use default\nthat needs Docker Engine, installed in Linux itself");
  check_rootless(subject, runner, findings);
  if (runner.kind() == engine::Kind::podman && subject.surroundings.selinux_denies_devices)
    findings.add(Severity::warning,
                 "SELinux keeps containers from the host's devices, unless labels are off as under `gfxstack run`", {},
                 "sudo setsebool -P container_use_devices true");
  const auto stale = std::ranges::find(subject.cdi, true, &CdiDevice::is_stale);
  if (runner.knows_cdi && stale != subject.cdi.end())
    findings.add(Severity::warning,
                 stale->file + " names devices that are gone, so " + stale->name + " would not start", {},
                 "sudo amd-ctk cdi generate --output " + util::shell_quote(stale->file));
}

}  // namespace

extern const Rule engine_setup{
    .id = "engine-setup",
    .summary = "the container engine's configuration keeps it from passing the GPU to containers",
    .why =
        "Rootless engines drop the user's groups, SELinux denies devices, Docker Desktop runs in a virtual machine, "
        "and a CDI file goes stale when GPUs are partitioned.",
    .remedy = "run the command that the finding gives",
    .bad =
        "gpu gfx1100\n"
        "docker Docker Desktop\n",
    .good =
        "gpu gfx1100\n"
        "docker Debian\n",
    .check = check_engine_setup,
    .properties = {.is_for_run = true},
};

}  // namespace gfxstack::doctor
