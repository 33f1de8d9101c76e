#pragma once

#include <cstddef>
#include <vector>

namespace gfxstack::fit {

// Deals out items in their order, and returns how many each bin gets. It keeps the fullest bin as empty as it can,
// relative to its room. The bins are overfilled alike if the items do not fit.
std::vector<std::size_t> balanced_split(const std::vector<double>& items, const std::vector<double>& rooms);

}  // namespace gfxstack::fit
