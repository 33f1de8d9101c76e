#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace gfxstack::host {

// The process whose view of the GPUs is wanted: this one, or one that is only described, such as a container's.
struct Caller {
  std::map<std::string, std::string> variables;
  unsigned uid = 0;
  std::vector<unsigned> groups;  // the primary one too
  // The device files that it has, such as "/dev/kfd" and "/dev/dri/renderD128", or "/dev/dri" for all in that folder.
  // Unset: all that the host has. Owners and modes are always the host's.
  std::optional<std::set<std::string>> device_files;
  // Then the kernel is asked about access, which takes in ACLs and device cgroups. Otherwise mode bits decide. Clear it
  // after changing uid or groups.
  bool is_this_process = false;

  static Caller this_process();

  // Set but empty is not unset: an empty mask hides every GPU.
  std::optional<std::string> variable(const std::string& name) const;
  void set_variables(const char* const* assignments);  // "NAME=value", up to a null pointer
};

}  // namespace gfxstack::host
