#pragma once

// Looks at the folders that a GPU job writes. Under a sysroot, only at those that a variable names.

#include "commands/doctor/subject.hpp"

namespace gfxstack::doctor {

std::vector<CacheFolder> cache_folders(const Subject& subject, const data::DataFiles& data);

std::vector<Disk> disks_of(const Subject& subject);

}  // namespace gfxstack::doctor
