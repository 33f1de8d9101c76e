#include "inputs/host/faults.hpp"

#include <algorithm>

#include "base/util/lists.hpp"
#include "base/util/some_of.hpp"
#include "base/util/text.hpp"
#include "inputs/host/overrides.hpp"

namespace gfxstack::host {
namespace {

using Kind = Fault::Kind;
using Texts = std::vector<std::string>;

std::string assignment(const Mask& mask) { return mask.variable + "=" + util::shell_quote(mask.value); }

std::string how_to_pass_devices(Place place) {
  if (place == Place::apptainer) return "leave out --contain and --containall, or add --bind /dev/kfd,/dev/dri";
  if (place == Place::host) return "sudo udevadm trigger\nif this is a container: --device /dev/kfd --device /dev/dri";
  return "start the container with --device /dev/kfd --device /dev/dri, or with `gfxstack run`";
}

std::string how_to_get_access(const std::vector<const DeviceFile*>& files, Place place) {
  constexpr unsigned kGroupReadWrite = 060;
  constexpr unsigned kUnmapped = 65534;  // what a user namespace shows for a group that it lacks
  Texts groups;
  Texts closed;
  for (const DeviceFile* file : files) {
    const bool has_group = file->group != 0 && (file->mode & kGroupReadWrite) == kGroupReadWrite;
    util::add_once(has_group ? groups : closed, has_group ? std::to_string(file->group) : file->path);
  }
  if (!closed.empty()) {
    const std::string paths = util::join(closed, " ");
    return "on the host: sudo chgrp render " + paths + " && sudo chmod g+rw " + paths;
  }
  const std::string join = "sudo usermod -aG " + util::join(groups, ",") + " \"$USER\"";
  if (place == Place::host) return join + "\nthen log in again";
  if (place == Place::apptainer) return "on the host: " + join + "\nthen log in again";
  if (place == Place::rootless_container || util::has(groups, std::to_string(kUnmapped)))
    return "start the container with podman --runtime crun run --group-add keep-groups, as a user who can open them";
  return "start the container with --group-add " + util::join(groups, " --group-add ");
}

class Finder {
 public:
  Finder(const Host& host, const Caller& caller, Place place) : host_(host), caller_(caller), place_(place) {}

  std::vector<Fault> find() {
    if (host_.wsl) {
      find_denied({&host_.dxg});
    } else if (!host_.has_topology) {
      add(Kind::no_driver, true, host_.failures.front().message,
          std::string(place_ == Place::host ? "" : "on the host: ") +
              "sudo modprobe amdgpu\nif that changes nothing: sudo dmesg | grep -iE 'amdgpu|kfd'");
    } else {
      find_in_devices();
      find_in_masks();
      find_in_overrides();
      if (host_.visible().empty() && std::ranges::none_of(faults_, &Fault::is_fatal)) explain_the_rest();
    }
    return std::move(faults_);
  }

 private:
  void add(Kind kind, bool is_fatal, std::string message, std::string help, std::string variable = {}) {
    faults_.push_back({kind, is_fatal, std::move(message), std::move(help), std::move(variable)});
  }

  std::vector<const Gpu*> hidden(Hidden reason) const {
    std::vector<const Gpu*> gpus;
    for (const Gpu& gpu : host_.gpus)
      if (gpu.hidden == reason) gpus.push_back(&gpu);
    return gpus;
  }

  void find_denied(std::vector<const DeviceFile*> files) {
    std::erase_if(files, [](const DeviceFile* file) { return file->access != Access::denied; });
    if (files.empty()) return;
    Texts paths;
    for (const DeviceFile* file : files) util::add_once(paths, file->path);
    add(Kind::device_denied, true,
        "user " + std::to_string(caller_.uid) + " has no permission to open " + util::some_of(paths, 3, "or") +
            " (group " + std::to_string(files[0]->group) + "), so HIP does not start",
        how_to_get_access(files, place_));
  }

  void find_in_devices() {
    const std::vector<const Gpu*> absent = hidden(Hidden::no_render_node);
    const bool none_passed =
        !absent.empty() && hidden(Hidden::render_denied).empty() &&
        std::ranges::none_of(host_.gpus, [](const Gpu& gpu) { return gpu.rocr_index.has_value(); });
    Texts missing;
    if (host_.kfd.access == Access::missing) missing.push_back(host_.kfd.path);
    if (none_passed) missing.push_back(absent[0]->render.path + (absent.size() > 1 ? " or other render node" : ""));
    if (!missing.empty())
      add(Kind::device_missing, true, "there is no " + util::join(missing, " and no "), how_to_pass_devices(place_));
    if (host_.kfd.access == Access::blocked)
      add(Kind::device_denied, true, "a device cgroup blocks " + host_.kfd.path,
          "pass it with --device /dev/kfd, and not as a volume; under Slurm, ask for a GPU with --gpus=1");
    std::vector<const DeviceFile*> files{&host_.kfd};
    for (const Gpu* gpu : hidden(Hidden::render_denied)) files.push_back(&gpu->render);
    find_denied(files);
  }

  std::string how_to_fix(const Mask& mask) const {
    const bool is_second = mask.variable != kRocrMask && caller_.variables.contains(kRocrMask);
    if (!is_second) return "unset " + mask.variable + "\nor name GPUs as `gfxstack gpus` numbers them with no mask";
    return "unset " + mask.variable + "\nit counts from 0 among the GPUs that " + kRocrMask + " leaves" +
           (has_slurm_double_mask(caller_) ? "; Slurm sets both unless gres.conf has Flags=amd_gpu_env" : "");
  }

  void find_in_masks() {
    for (const Mask& mask : host_.masks) {
      if (mask.stop == MaskStop::empty_token && mask.variable == kRocrMask) {
        add(Kind::mask, true, assignment(mask) + " has an empty entry, so HIP does not start", how_to_fix(mask),
            mask.variable);
      } else if (mask.applied && mask.offered > 0 && mask.selected.empty()) {
        add(Kind::mask, true,
            (mask.stop == MaskStop::none ? assignment(mask) + " is empty" : describe_stop(mask)) +
                ", so no GPU is left",
            how_to_fix(mask), mask.variable);
      } else if (mask.offered > 0 && mask.stop != MaskStop::none) {
        add(Kind::mask, false, describe_stop(mask) + ", so it keeps " + util::count_of(mask.selected.size(), "GPU"),
            how_to_fix(mask), mask.variable);
      }
    }
  }

  void find_in_overrides() {
    for (const Failure& failure : host_.failures)
      if (failure.cause == FailureCause::bad_override)
        add(Kind::override, true, failure.message + ", so HIP does not start", "unset " + failure.subject,
            failure.subject);
    if (const std::vector<const Gpu*> dropped = hidden(Hidden::unknown_target); !dropped.empty())
      add(Kind::override, host_.visible().empty(), why_hidden(*dropped[0]) + ", so HIP drops " + describe(dropped),
          "unset " + dropped[0]->hidden_by, dropped[0]->hidden_by);
  }

  void explain_the_rest() {
    const std::string log = "sudo dmesg | grep -iE 'amdgpu|kfd'";
    if (!host_.failures.empty()) return add(Kind::no_gpu, true, host_.failures.front().message, log);
    if (host_.gpus.empty()) return add(Kind::no_gpu, true, "the amdgpu driver is loaded, but KFD lists no GPU", log);
    if (hidden(Hidden::device_cgroup).empty())
      return add(Kind::no_gpu, true, "no GPU is usable: " + why_hidden(host_.gpus[0]), log);
    add(Kind::no_gpu, true, "a device cgroup keeps every GPU's render node for other jobs or containers",
        caller_.variables.contains("SLURM_JOB_ID") || place_ == Place::host
            ? "ask the scheduler for one: srun --gpus=1 ..."
            : how_to_pass_devices(place_));
  }

  const Host& host_;
  const Caller& caller_;
  Place place_;
  std::vector<Fault> faults_;
};

}  // namespace

Place place_of(const Sysroot& root, const Caller& caller) {
  if (root.exists("/.singularity.d")) return Place::apptainer;
  if (root.exists("/run/.containerenv")) {
    const std::string map = root.line("/proc/self/uid_map");
    return map.empty() || map.ends_with("4294967295") ? Place::container : Place::rootless_container;
  }
  const bool in_pod = root.is_live() && caller.variables.contains("KUBERNETES_SERVICE_HOST");
  return in_pod || root.exists("/.dockerenv") ? Place::container : Place::host;
}

std::vector<Fault> find_faults(const Host& host, const Caller& caller, Place place) {
  return Finder(host, caller, place).find();
}

std::string describe(const std::vector<const Gpu*>& gpus) {
  Texts targets;
  for (const Gpu* gpu : gpus) util::add_once(targets, gpu->target.processor.empty() ? "?" : gpu->target.processor);
  if (gpus.size() != 1) return util::count_of(gpus.size(), "GPU") + " (" + util::join_words(targets, "and") + ")";
  const Gpu& gpu = *gpus[0];
  return targets[0] + (gpu.product.empty() ? "" : " (" + gpu.product + ")") + " at " +
         std::string(util::base_name(gpu.render.path));
}

std::string command_to_keep(const Host& host, const std::vector<const Gpu*>& gpus) {
  // A GPU that only HIP's mask hides is still initialised, so ROCr's is needed. Ray refuses to start with that alone.
  Texts indices;
  Texts positions;
  for (const Gpu* gpu : gpus) util::add_once(indices, std::to_string(gpu->rocr_index.value_or(0)));
  while (positions.size() < indices.size()) positions.push_back(std::to_string(positions.size()));
  Texts others;
  for (const Mask& mask : host.masks)
    if (mask.variable != kRocrMask && mask.variable != kHipMask) others.push_back(mask.variable);
  return (others.empty() ? "" : "unset " + util::join(others, " ") + "; ") + "export " + kRocrMask + "=" +
         util::join(indices, ",") + " " + kHipMask + "=" + util::join(positions, ",");
}

bool has_slurm_double_mask(const Caller& caller) {
  return caller.variables.contains("SLURM_JOB_ID") && caller.variables.contains(kRocrMask) &&
         caller.variable(kRocrMask) == caller.variable(kCudaMask);
}

}  // namespace gfxstack::host
