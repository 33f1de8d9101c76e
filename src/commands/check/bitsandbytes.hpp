#pragma once

// bitsandbytes ships one library per ROCm release and loads one, by torch's HIP version (its cextension.py).

#include <optional>
#include <string>
#include <vector>

#include "inputs/rootfs/system.hpp"

namespace gfxstack::check {

struct Bitsandbytes {
  const inventory::Node* folder = nullptr;
  std::vector<const inventory::Node*> builds;  // for ROCm
  std::string wanted;                          // the file that it asks for; empty beside a torch that is not for ROCm
  const inventory::Node* chosen = nullptr;
};

// Returns the builds for ROCm that would not be loaded. With no torch yet, the system's HIP decides which one will be.
std::vector<const inventory::Node*> unused_builds_of_bitsandbytes(const rootfs::Environment& environment,
                                                                  const rootfs::System& system);

// Nothing unless the environment has both bitsandbytes and a torch.
std::optional<Bitsandbytes> choose_bitsandbytes(const rootfs::Environment& environment,
                                                const rootfs::Variables& variables);

}  // namespace gfxstack::check
