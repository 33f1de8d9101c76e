#include "inputs/host/host.hpp"

#include <algorithm>

#include "inputs/host/card.hpp"
#include "inputs/host/kernel_text.hpp"
#include "inputs/host/memory.hpp"
#include "inputs/host/topology.hpp"
#include "inputs/host/visibility.hpp"

namespace gfxstack::host {

std::vector<const Gpu*> Host::visible() const {
  std::vector<const Gpu*> found;
  for (const Gpu& gpu : gpus)
    if (gpu.hip_index) found.push_back(&gpu);
  std::ranges::sort(found, {}, &Gpu::hip_index);
  return found;
}

Host read_host(const Sysroot& root, const Caller& caller) {
  Host host{.kfd = examine_device(root, caller, "/dev/kfd"),
            .dxg = examine_device(root, caller, "/dev/dxg"),
            .kernel_release = root.line("/proc/sys/kernel/osrelease"),
            .driver_version = root.line("/sys/module/amdgpu/version"),
            .ram_bytes = meminfo_bytes(root.read("/proc/meminfo").text, "MemTotal"),
            .available_ram_bytes = available_ram(root)};
  read_topology(root, host);
  host.wsl = host.dxg.on_host && !host.has_topology;
  read_cards(root, host.gpus);
  for (Gpu& gpu : host.gpus) {
    if (gpu.hidden != Hidden::no) continue;
    gpu.free_bytes = read_free_bytes(root, gpu);
    if (gpu.render_minor)
      gpu.render = examine_device(root, caller, "/dev/dri/renderD" + std::to_string(*gpu.render_minor));
  }
  decide_visibility(caller, host);
  return host;
}

std::string_view name_of(Hidden hidden) {
  switch (hidden) {
    case Hidden::no:
      return "";
    case Hidden::device_cgroup:
      return "device-cgroup";
    case Hidden::unreadable:
      return "unreadable";
    case Hidden::no_render_node:
      return "no-render-node";
    case Hidden::render_denied:
      return "render-denied";
    case Hidden::rocr_mask:
      return "rocr-mask";
    case Hidden::unknown_target:
      return "unknown-target";
    case Hidden::hip_mask:
      return "hip-mask";
    case Hidden::runtime_fails:
      return "runtime-fails";
  }
  return {};
}

std::string_view name_of(Pool pool) {
  switch (pool) {
    case Pool::unknown:
      return "";
    case Pool::vram:
      return "vram";
    case Pool::carve_out:
      return "carve-out";
    case Pool::system:
      return "system";
  }
  return {};
}

std::string_view name_of(FailureCause cause) {
  switch (cause) {
    case FailureCause::no_driver:
      return "no-driver";
    case FailureCause::wsl:
      return "wsl";
    case FailureCause::kfd_missing:
      return "kfd-missing";
    case FailureCause::kfd_denied:
      return "kfd-denied";
    case FailureCause::render_denied:
      return "render-denied";
    case FailureCause::bad_render_minor:
      return "bad-render-minor";
    case FailureCause::bad_override:
      return "bad-override";
    case FailureCause::empty_mask_token:
      return "empty-mask-token";
  }
  return {};
}

std::string why_hidden(const Gpu& gpu) {
  switch (gpu.hidden) {
    case Hidden::no:
      return "";
    case Hidden::device_cgroup:
      return "a device cgroup keeps it for another job or container";
    case Hidden::unreadable:
      return gpu.hidden_by + " is missing or garbled";
    case Hidden::no_render_node:
      return gpu.hidden_by + " is missing";
    case Hidden::render_denied:
      return "no permission to open " + gpu.hidden_by;
    case Hidden::rocr_mask:
    case Hidden::hip_mask:
      return gpu.hidden_by + " leaves it out";
    case Hidden::unknown_target:
      return gpu.hidden_by + " names " + gpu.effective_target.processor + ", which does not exist";
    case Hidden::runtime_fails:
      return "the ROCm runtime would not start, because of " + gpu.hidden_by;
  }
  return {};
}

}  // namespace gfxstack::host
