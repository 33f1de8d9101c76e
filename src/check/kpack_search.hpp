#pragma once

#include <map>
#include <string>
#include <vector>

#include "inventory/inventory.hpp"

namespace gfxstack::check {

// The bundles of a library whose code is in kpack archives, one per key, gathered from the archives that the loader
// would search under `environment`. A bundle that no archive holds has no entries.
std::vector<binary::Bundle> bundles_from_kpack(const inventory::Node& library, const inventory::Tree& tree,
                                               const std::map<std::string, std::string>& environment);

}  // namespace gfxstack::check
