#include "inputs/host/visibility.hpp"

#include <algorithm>

#include "base/util/lists.hpp"
#include "base/util/text.hpp"
#include "inputs/host/known.hpp"
#include "inputs/host/overrides.hpp"
#include "inputs/host/topology.hpp"

namespace gfxstack::host {
namespace {

using Gpus = std::vector<Gpu*>;
using gpu::Setting;

void hide(Gpu& gpu, Hidden reason, const std::string& by) {
  gpu.hidden = reason;
  gpu.hidden_by = by;
}

void fail(Host& host, FailureCause cause, const std::string& subject, const std::string& message) {
  if (std::ranges::count(host.failures, subject, &Failure::subject) == 0)
    host.failures.push_back({cause, subject, message});
}

void check_driver(Host& host) {
  if (host.wsl) {
    fail(host, FailureCause::wsl, host.dxg.path, "this is WSL, whose kernel does not list GPUs");
    return;
  }
  if (!host.has_topology)
    fail(host, FailureCause::no_driver, kKfdFolder,
         std::string(kKfdFolder) + " lists nothing: the amdgpu driver is not loaded, or /sys is not the host's");
  if (host.kfd.access == Access::missing)
    fail(host, FailureCause::kfd_missing, host.kfd.path, host.kfd.path + " is missing");
  else if (!host.kfd.usable())
    fail(host, FailureCause::kfd_denied, host.kfd.path,
         (host.kfd.access == Access::blocked ? "a device cgroup blocks " : "no permission to open ") + host.kfd.path);
}

// The run time passes over a render node that is absent or blocked, but gives up on one that is merely not permitted.
Gpus accessible_gpus(Host& host) {
  Gpus gpus;
  for (Gpu& gpu : host.gpus) {
    if (gpu.hidden != Hidden::no) continue;
    const std::string& path = gpu.render.path;
    if (gpu.render_minor < 128U || gpu.render_minor > 255U) {
      hide(gpu, Hidden::runtime_fails, path);
      fail(host, FailureCause::bad_render_minor, path, "KFD names " + path + ", outside the range 128 to 255");
    } else if (gpu.render.access == Access::denied) {
      hide(gpu, Hidden::render_denied, path);
      fail(host, FailureCause::render_denied, path, "no permission to open " + path);
    } else if (!gpu.render.usable()) {
      hide(gpu, gpu.render.access == Access::blocked ? Hidden::device_cgroup : Hidden::no_render_node, path);
    } else {
      const auto cpus_before = std::ranges::count_if(host.cpu_nodes, [&](unsigned node) { return node < gpu.node; });
      gpu.rocr_index = static_cast<unsigned>(gpus.size());
      gpu.override_index = *gpu.rocr_index + static_cast<unsigned>(cpus_before);
      gpus.push_back(&gpu);
    }
  }
  return gpus;
}

void apply_override(const Caller& caller, Gpu& gpu, Host& host) {
  gpu.effective_target = gpu.target;
  std::string variable = kOverride;
  if (gpu.override_index)
    if (std::string own = variable + "_" + std::to_string(*gpu.override_index); caller.variables.contains(own))
      variable = std::move(own);
  const auto value = caller.variable(variable);
  if (!value || !gpu.render_minor) return;
  gpu.override_variable = variable;
  if (const auto processor = processor_of_override(*value))
    gpu.effective_target.processor = *processor;
  else if (gpu.rocr_index)
    fail(host, FailureCause::bad_override, variable,
         variable + "=" + util::shell_quote(*value) + " is not three numbers, as in 10.3.0");
}

// xnack is one mode for the whole process, so a single GPU that lacks it turns it off for all.
bool predicts_xnack(const Caller& caller, const Gpus& accessible) {
  return caller.variable("HSA_XNACK") == "1" && std::ranges::all_of(accessible, [](const Gpu* gpu) {
           const KnownProcessor* processor = known_processor(gpu->target.processor);
           return processor == nullptr || processor->has_xnack;
         });
}

void set_features(const Caller& caller, bool xnack, Gpu& gpu) {
  const std::string& name = gpu.target.processor;
  const bool can_retry = name == "gfx90a" || name.starts_with("gfx94") || name.starts_with("gfx95");
  const Setting ecc = gpu.target.sramecc;
  const auto forced_ecc = caller.variable("HSA_ENABLE_SRAMECC");
  const KnownProcessor* hardware = known_processor(name);
  const Setting reported = hardware != nullptr && !hardware->has_sramecc ? Setting::off : ecc;
  for (gpu::Target* target : {&gpu.target, &gpu.effective_target}) {
    const KnownProcessor* processor = known_processor(target->processor);
    target->xnack = target->sramecc = Setting::any;
    if (processor == nullptr) continue;
    if (processor->has_xnack) target->xnack = xnack && can_retry ? Setting::on : Setting::off;
    if (processor->has_sramecc)
      target->sramecc = forced_ecc == "1" ? Setting::on : forced_ecc == "0" ? Setting::off : reported;
  }
}

std::vector<std::string> uuids_of(const Gpus& gpus) {
  std::vector<std::string> uuids;
  // The run time takes a missing id for zero.
  for (const Gpu* gpu : gpus) uuids.push_back(gpu->uuid.empty() ? "GPU-XX" : gpu->uuid);
  return uuids;
}

Gpus select(const Gpus& offered, const Mask& mask, Hidden reason) {
  for (std::size_t i = 0; i < offered.size(); ++i)
    if (!util::has(mask.selected, i)) hide(*offered[i], reason, mask.variable);
  Gpus kept;
  for (const std::size_t position : mask.selected) kept.push_back(offered[position]);
  return kept;
}

Gpus after_rocr_mask(const Caller& caller, const Gpus& gpus, Host& host) {
  const auto value = caller.variable(kRocrMask);
  if (!value) return gpus;
  const Mask& mask = host.masks.emplace_back(apply_rocr_mask(*value, uuids_of(gpus)));
  if (mask.stop != MaskStop::empty_token) return select(gpus, mask, Hidden::rocr_mask);
  fail(host, FailureCause::empty_mask_token, kRocrMask,
       mask.variable + "=" + util::shell_quote(*value) + " has an empty entry");
  return gpus;
}

// A true target that our table lacks is only newer than the table, and stays.
Gpus without_unknown_targets(Gpus gpus) {
  for (Gpu* gpu : gpus)
    if (const std::string& name = gpu->effective_target.processor;
        name != gpu->target.processor && known_processor(name) == nullptr)
      hide(*gpu, Hidden::unknown_target, gpu->override_variable);
  std::erase_if(gpus, [](const Gpu* gpu) { return gpu->hidden != Hidden::no; });
  return gpus;
}

// HIP reads the first of its two variables that is set, and never OpenCL's.
Gpus after_hip_mask(const Caller& caller, Gpus gpus, Host& host) {
  bool applied = false;
  for (const std::string variable : {kHipMask, kCudaMask, kOpenClMask}) {
    const auto value = caller.variable(variable);
    if (!value) continue;
    const Mask& mask = host.masks.emplace_back(applied || variable == kOpenClMask
                                                   ? Mask{.variable = variable, .value = *value, .applied = false}
                                                   : apply_hip_mask(variable, *value, uuids_of(gpus)));
    if (mask.applied) gpus = select(gpus, mask, Hidden::hip_mask);
    applied = applied || mask.applied;
  }
  return gpus;
}

}  // namespace

void decide_visibility(const Caller& caller, Host& host) {
  check_driver(host);
  const Gpus accessible = accessible_gpus(host);
  const bool xnack = predicts_xnack(caller, accessible);
  for (Gpu& gpu : host.gpus) {
    apply_override(caller, gpu, host);
    set_features(caller, xnack, gpu);
  }
  const Gpus kept = after_hip_mask(caller, without_unknown_targets(after_rocr_mask(caller, accessible, host)), host);
  for (unsigned i = 0; i < kept.size(); ++i) {
    if (host.runtime_starts())
      kept[i]->hip_index = i;
    else
      hide(*kept[i], Hidden::runtime_fails, host.failures.front().subject);
  }
}

}  // namespace gfxstack::host
