#pragma once

// bitsandbytes ships one library per ROCm release and loads one, by torch's HIP version (its cextension.py).

#include <optional>
#include <string>
#include <vector>

#include "inputs/rootfs/python.hpp"

namespace gfxstack::check {

struct Bitsandbytes {
  const inventory::Node* folder = nullptr;
  std::vector<const inventory::Node*> builds;  // for ROCm
  std::string wanted;                          // the file that it asks for; empty beside a torch that is not for ROCm
  const inventory::Node* chosen = nullptr;
};

// Nothing unless the environment has both bitsandbytes and a torch.
std::optional<Bitsandbytes> choose_bitsandbytes(const rootfs::Environment& environment,
                                                const rootfs::Variables& variables);

}  // namespace gfxstack::check
