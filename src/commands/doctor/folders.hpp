#pragma once

// Looks at the folders that a GPU job writes. Under a sysroot, only at those that a variable names.

#include "commands/doctor/situation.hpp"

namespace gfxstack::doctor {

std::vector<CacheFolder> cache_folders(const Situation& situation, const data::DataFiles& data);

std::vector<Disk> disks_of(const Situation& situation);

}  // namespace gfxstack::doctor
