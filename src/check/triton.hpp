#pragma once

#include <vector>

#include "system/python.hpp"

namespace gfxstack::check {

// The distributions that claim the `triton` that the environment imports.
std::vector<const inventory::Package*> tritons_of(const system::Environment& environment);

}  // namespace gfxstack::check
