#pragma once

#include <vector>

#include "system/python.hpp"

namespace gfxstack::check {

// Triton is published under several names, which all install one folder.
bool is_triton_name(std::string_view normal_name);

// The distributions that claim the `triton` that the environment imports.
std::vector<const inventory::Package*> tritons_of(const system::Environment& environment);

}  // namespace gfxstack::check
