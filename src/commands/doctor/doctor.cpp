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

Subject examine_container(const DoctorRequest& doctor_request) {
  const engine::Container& container = *doctor_request.container;
  host::Caller caller = caller_of(container, doctor_request.root);
  for (const auto& [name, value] : doctor_request.variables) caller.variables[name] = value;
  Subject subject(doctor_request.root, caller,
                  container.runner.is_rootless ? host::Place::rootless_container : host::Place::container,
                  doctor_request.data);
  subject.container = container;
  if (doctor_request.image != nullptr)
    for (const auto& [name, value] : doctor_request.image->variables())
      if (bears_on_gpus(name) && caller.variable(name) == value) subject.baked.insert(name);
  if (container.shared_memory_bytes) subject.shared_memory_bytes = container.shared_memory_bytes;
  subject.surroundings.locked_bytes = container.locked_bytes;
  for (host::Fault& fault : subject.faults)
    for (const engine::Container::Mount& mount : container.mounts)
      if (fault.kind == host::Fault::Kind::device_missing &&
          (mount.destination == "/dev/kfd" || mount.destination == "/dev/dri"))
        fault.help +=
            "\n" + mount.destination + " is mounted as a volume, which the device cgroup does not let through";
  return subject;
}

Subject examine_process(const DoctorRequest& doctor_request) {
  host::Caller caller = host::Caller::this_process();
  for (const auto& [name, value] : doctor_request.variables) caller.variables[name] = value;
  std::set<std::string> baked;
  if (doctor_request.image != nullptr)
    for (const auto& [name, value] : doctor_request.image->variables())
      if (bears_on_gpus(name) && caller.variables.emplace(name, value).second) baked.insert(name);
  Subject subject(doctor_request.root, caller, host::place_of(doctor_request.root, caller), doctor_request.data);
  subject.baked = std::move(baked);
  return subject;
}

}  // namespace

Subject examine(const DoctorRequest& doctor_request) {
  Subject subject = doctor_request.container ? examine_container(doctor_request) : examine_process(doctor_request);
  subject.runner = doctor_request.container ? doctor_request.container->runner : doctor_request.runner;
  if (doctor_request.image != nullptr) subject.add_image(*doctor_request.image);
  subject.caches = cache_folders(subject, doctor_request.data);
  subject.disks = disks_of(subject);
  return subject;
}

}  // namespace gfxstack::doctor
