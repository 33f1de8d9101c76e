#include "commands/doctor/rule.hpp"

namespace gfxstack::doctor {
namespace {

void check_wsl_host(const Subject& subject, Findings& findings) {
  if (!subject.host.wsl) return;
  if (subject.host.dxg.access == host::Access::missing) {
    findings.add(Severity::error, "this is WSL, and the container has no /dev/dxg", {}, "start it with `gfxstack run`");
    return;
  }
  if (!subject.has_wsl_bridge && !(subject.image && subject.image->libraries.contains("librocdxg"))) {
    findings.add(Severity::warning,
                 "this is WSL, and there is no /opt/rocm/lib/librocdxg.so, through which ROCm reaches /dev/dxg", {},
                 "install librocdxg in the WSL distribution, from ROCm/librocdxg");
    return;
  }
  findings.add(Severity::note, "this is WSL, which has /dev/dxg and lists no GPUs, so they cannot be checked", {},
               "gfxstack check IMAGE --gpu GPU");
}

}  // namespace

extern const Rule wsl_host{
    .id = "wsl-host",
    .summary = "under WSL, the GPU cannot be reached or cannot be inspected",
    .why =
        "WSL has no /dev/kfd. ROCm goes through librocdxg and /dev/dxg, and the kernel does not say which GPUs there "
        "are.",
    .remedy = "install librocdxg, and start containers with `gfxstack run`",
    .bad = "wsl\n",
    .good =
        "wsl\n"
        "file /opt/rocm/lib/librocdxg.so\n",
    .check = check_wsl_host,
    .properties = {.is_for_run = true},
};

}  // namespace gfxstack::doctor
