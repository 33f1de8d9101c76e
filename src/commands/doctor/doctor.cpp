#include "commands/doctor/doctor.hpp"

#include "base/util/lists.hpp"
#include "base/util/text.hpp"
#include "commands/doctor/folders.hpp"
#include "inputs/host/kernel_text.hpp"

namespace gfxstack::doctor {
namespace {

// A running process has its ids as the host sees them, whatever the engine has mapped or kept.
bool take_ids_of_process(unsigned process, host::Caller& caller) {
  const std::string status = host::Sysroot().read("/proc/" + std::to_string(process) + "/status").text;
  const auto numbers = [&](std::string_view field) {
    std::vector<unsigned> found;
    const std::string text = util::header_value(status, field);
    for (const std::string_view word : util::split(text, " \t")) found.push_back(host::parse_index(word).value_or(0));
    return found;
  };
  if (process == 0 || numbers("Uid").size() < 2 || numbers("Gid").size() < 2) return false;
  caller.uid = numbers("Uid")[1];
  caller.groups = numbers("Groups");
  caller.groups.push_back(numbers("Gid")[1]);
  return true;
}

host::Caller caller_of(const engine::Container& container, const host::Sysroot& root) {
  host::Caller caller{.variables = container.variables, .uid = container.uid, .groups = container.groups};
  if (container.runner.is_rootless && !take_ids_of_process(container.process, caller)) {
    constexpr unsigned kSubordinateId = 100'000;
    const host::Caller owner = host::Caller::this_process();
    caller.uid = container.uid == 0 ? owner.uid : kSubordinateId + container.uid;
    caller.groups =
        container.keeps_groups && container.runner.runtime == "crun" ? owner.groups : std::vector<unsigned>();
  }
  if (container.is_privileged) return caller;
  caller.device_files.emplace(container.devices.begin(), container.devices.end());
  for (const CdiDevice& device : read_cdi(root))
    if (util::has(container.devices, device.name))
      caller.device_files->insert(device.nodes.begin(), device.nodes.end());
  return caller;
}

bool bears_on_gpus(const std::string& variable) { return host::is_mask(variable) || variable.starts_with("HSA_"); }

Situation examine_container(const Patient& patient) {
  const engine::Container& container = *patient.container;
  host::Caller caller = caller_of(container, patient.root);
  for (const auto& [name, value] : patient.variables) caller.variables[name] = value;
  Situation situation(patient.root, caller,
                      container.runner.is_rootless ? host::Place::rootless_container : host::Place::container,
                      patient.data);
  situation.container = container;
  if (patient.image != nullptr)
    for (const auto& [name, value] : patient.image->variables())
      if (bears_on_gpus(name) && caller.variable(name) == value) situation.baked.insert(name);
  if (container.shared_memory_bytes) situation.shared_memory_bytes = container.shared_memory_bytes;
  situation.surroundings.locked_bytes = container.locked_bytes;
  for (host::Fault& fault : situation.faults)
    for (const engine::Container::Mount& mount : container.mounts)
      if (fault.kind == host::Fault::Kind::device_missing &&
          (mount.destination == "/dev/kfd" || mount.destination == "/dev/dri"))
        fault.help +=
            "\n" + mount.destination + " is mounted as a volume, which the device cgroup does not let through";
  return situation;
}

Situation examine_process(const Patient& patient) {
  host::Caller caller = host::Caller::this_process();
  for (const auto& [name, value] : patient.variables) caller.variables[name] = value;
  std::set<std::string> baked;
  if (patient.image != nullptr)
    for (const auto& [name, value] : patient.image->variables())
      if (bears_on_gpus(name) && caller.variables.emplace(name, value).second) baked.insert(name);
  Situation situation(patient.root, caller, host::place_of(patient.root, caller), patient.data);
  situation.baked = std::move(baked);
  return situation;
}

}  // namespace

Situation examine(const Patient& patient) {
  Situation situation = patient.container ? examine_container(patient) : examine_process(patient);
  situation.runner = patient.container ? patient.container->runner : patient.runner;
  if (patient.image != nullptr) situation.add_image(*patient.image);
  situation.caches = cache_folders(situation, patient.data);
  situation.disks = disks_of(situation);
  return situation;
}

}  // namespace gfxstack::doctor
