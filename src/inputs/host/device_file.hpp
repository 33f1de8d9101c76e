#pragma once

#include <string>
#include <string_view>

#include "inputs/host/caller.hpp"
#include "inputs/host/sysroot.hpp"

namespace gfxstack::host {

// Whether the caller could open a device for reading and writing.
enum class Access {
  missing,  // no such file, or not among the caller's
  denied,   // by its owner, group and mode
  blocked,  // by a device cgroup
  granted,
};

struct DeviceFile {
  std::string path;  // as on the host, without the sysroot
  Access access = Access::missing;
  bool on_host = false;  // the host has it, even if the caller does not; only then are the next three known
  unsigned owner = 0;
  unsigned group = 0;
  unsigned mode = 0;  // permission bits

  bool usable() const { return access == Access::granted; }
};

// Never opens it: that would register a compute process, or wake a sleeping card.
DeviceFile examine_device(const Sysroot& root, const Caller& caller, const std::string& path);

std::string_view name_of(Access access);

}  // namespace gfxstack::host
