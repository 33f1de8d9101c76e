#include "inputs/host/surroundings.hpp"

#include <array>

#include "base/util/lists.hpp"
#include "base/util/text.hpp"
#include "inputs/host/card.hpp"
#include "inputs/host/kernel_text.hpp"

namespace gfxstack::host {
namespace {

std::vector<Mount> read_mounts(const Sysroot& root) {
  std::string table = root.read("/proc/self/mounts").text;
  if (table.empty()) table = root.read("/proc/mounts").text;
  std::vector<Mount> mounts;
  for (const std::string_view line : util::split(table, "\n")) {
    const std::vector<std::string_view> fields = util::split(line, " ");
    if (fields.size() < 4) continue;
    Mount mount{.point = util::replace_all(fields[1], "\\040", " "), .type = std::string(fields[2])};
    for (const std::string_view option : util::split(fields[3], ","))
      if (option.starts_with("size=")) mount.size = parse_memory_size(option.substr(5));
    mounts.push_back(std::move(mount));
  }
  return mounts;
}

std::vector<RdmaAdapter> read_adapters(const Sysroot& root, const Caller& caller) {
  const std::string folder = "/sys/class/infiniband_verbs";
  std::vector<RdmaAdapter> adapters;
  for (const unsigned number : root.numbered(folder, "uverbs").value_or(std::vector<unsigned>())) {
    const std::string name = "/uverbs" + std::to_string(number);
    const std::string events = util::replace_all(root.read(folder + name + "/device/uevent").text, "=", ": ");
    adapters.push_back({.name = root.line(folder + name + "/ibdev"),
                        .driver = util::header_value(events, "DRIVER"),
                        .abi = root.number(folder + name + "/abi_version"),
                        .verbs = examine_device(root, caller, "/dev/infiniband" + name)});
  }
  return adapters;
}

void read_locked_limits(const Sysroot& root, Surroundings& found) {
  const auto limit = [](std::string_view word) { return word == "unlimited" ? kUnlimited : parse_quantity(word); };
  const std::string limits = root.read("/proc/self/limits").text;
  for (const std::string_view line : util::split(limits, "\n")) {
    const std::vector<std::string_view> words = util::split(line, " ");
    if (!line.starts_with("Max locked memory") || words.size() < 5) continue;
    found.locked_bytes = limit(words[3]);
    found.most_locked_bytes = limit(words[4]);
  }
}

}  // namespace

bool Mount::is_remote() const {
  constexpr auto kRemote = std::to_array<std::string_view>(
      {"nfs", "nfs4", "lustre", "gpfs", "beegfs", "ceph", "cifs", "smb3", "panfs", "wekafs", "dvs", "fuse.sshfs"});
  return util::has(kRemote, type);
}

const Mount* Surroundings::mount_of(std::string_view path) const {
  const Mount* best = nullptr;
  for (const Mount& mount : mounts) {
    const bool holds = mount.point == "/" || path == mount.point || path.starts_with(mount.point + "/");
    if (holds && (best == nullptr || mount.point.size() >= best->point.size())) best = &mount;
  }
  return best;
}

Surroundings read_surroundings(const Sysroot& root, const Caller& caller) {
  constexpr unsigned kCapSysResource = 24;
  const std::string status = root.read("/proc/self/status").text;
  const auto capabilities = parse_hex(util::header_value(status, "CapBnd"));
  Surroundings found{
      .mounts = read_mounts(root),
      .adapters = read_adapters(root, caller),
      .may_raise_limits = !capabilities || (*capabilities >> kCapSysResource & 1U) != 0,
      .cpus = parse_cpu_list(util::header_value(status, "Cpus_allowed_list")),
      .selinux_denies_devices = root.line("/sys/fs/selinux/enforce") == "1" &&
                                root.line("/sys/fs/selinux/booleans/container_use_devices").starts_with('0'),
      .has_amdttm = root.exists("/sys/module/amdttm")};
  const std::string command_line = root.line("/proc/cmdline");
  for (const std::string_view word : util::split(command_line, " ")) found.kernel_arguments.emplace_back(word);
  read_locked_limits(root, found);
  return found;
}

std::optional<std::uint64_t> scheduler_firmware(const Sysroot& root, const Gpu& gpu) {
  return parse_hex(root.line(card_folder(gpu) + "fw_version/mes_fw_version"));
}

std::string cpu_list_text(const std::set<unsigned>& cpus) {
  std::string text;
  for (const unsigned cpu : cpus) {
    if (!cpus.contains(cpu - 1))
      text += (text.empty() ? "" : ",") + std::to_string(cpu);
    else if (!cpus.contains(cpu + 1))
      text += "-" + std::to_string(cpu);
  }
  return text;
}

}  // namespace gfxstack::host
