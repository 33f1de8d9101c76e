#pragma once

#include <string>

#include "inputs/host/host.hpp"

namespace gfxstack::host {

inline constexpr const char* kKfdFolder = "/sys/devices/virtual/kfd/kfd";

std::string node_folder(unsigned node);

// Fills in the host's nodes with what KFD itself says. A GPU whose node cannot be read is marked hidden.
void read_topology(const Sysroot& root, Host& host);

}  // namespace gfxstack::host
