#pragma once

// Looks at the folders that a GPU job writes. Under a sysroot, only at those that a variable names.

#include "launch/situation.hpp"

namespace gfxstack::launch {

std::vector<CacheFolder> cache_folders(const Situation& situation, const gpu::DataFiles& data);

std::vector<Disk> disks_of(const Situation& situation);

}  // namespace gfxstack::launch
