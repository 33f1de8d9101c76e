#pragma once

#include <vector>

#include "python/torch_family.hpp"
#include "system/python.hpp"

namespace gfxstack::check {

// The distributions that claim the `triton` that the environment imports.
std::vector<const inventory::Package*> tritons_of(const system::Environment& environment,
                                                  const python::TorchFamily& family);

}  // namespace gfxstack::check
