#pragma once

// What else a GPU job depends on, from the same kernel files. What cannot be read is empty.

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "inputs/host/host.hpp"

namespace gfxstack::host {

struct Mount {
  std::string point;
  std::string type;
  std::optional<std::uint64_t> size;  // of a tmpfs that was given one

  bool is_remote() const;
};

struct RdmaAdapter {
  std::string name;    // "mlx5_0"
  std::string driver;  // of its PCI device
  std::optional<std::uint64_t> abi;
  DeviceFile verbs;
};

inline constexpr std::uint64_t kUnlimited = UINT64_MAX;

struct Surroundings {
  std::vector<Mount> mounts;
  std::vector<RdmaAdapter> adapters;
  std::vector<std::string> kernel_arguments;
  std::optional<std::uint64_t> locked_bytes;       // that the process may lock
  std::optional<std::uint64_t> most_locked_bytes;  // to which it may raise that
  bool may_raise_limits = true;                    // false where not even root has CAP_SYS_RESOURCE
  std::set<unsigned> cpus;                         // on which it may run
  bool selinux_denies_devices = false;             // to containers
  bool has_amdttm = false;                         // AMD's own driver has this module in place of ttm

  // The one that holds the path, or null.
  const Mount* mount_of(std::string_view path) const;
};

Surroundings read_surroundings(const Sysroot& root, const Caller& caller);

// Of the hardware scheduler (MES), which RDNA 3 and later have.
std::optional<std::uint64_t> scheduler_firmware(const Sysroot& root, const Gpu& gpu);

// As parse_cpu_list() reads it.
std::string cpu_list_text(const std::set<unsigned>& cpus);

}  // namespace gfxstack::host
