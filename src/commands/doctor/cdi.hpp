#pragma once

// AMD's entries of the Container Device Interface, which `amd-ctk cdi generate` writes.

#include <string>
#include <vector>

#include "inputs/host/sysroot.hpp"

namespace gfxstack::doctor {

struct CdiDevice {
  std::string name;  // "amd.com/gpu=0"; the number is not HIP's
  std::vector<std::string> nodes;
  std::string file;
  bool is_stale = false;  // it names a node that the host lacks
};

// Files that are not JSON, or are damaged, are passed over.
std::vector<CdiDevice> read_cdi(const host::Sysroot& root);

// The entry that gives this render node, /dev/kfd and no other GPU; or null.
const CdiDevice* cdi_device_for(const std::string& render_node, const std::vector<CdiDevice>& devices);

}  // namespace gfxstack::doctor
