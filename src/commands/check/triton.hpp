#pragma once

#include <vector>

#include "domain/python/torch_family.hpp"
#include "inputs/rootfs/python.hpp"

namespace gfxstack::check {

// The distributions that claim the `triton` that the environment imports.
std::vector<const inventory::Package*> tritons_of(const rootfs::Environment& environment,
                                                  const python::TorchFamily& family);

}  // namespace gfxstack::check
