#pragma once

#include <string>

#include "inputs/host/caller.hpp"
#include "inputs/host/sysroot.hpp"

namespace gfxstack::host {

// A tar archive of the files that the host model reads, which gives the same answers as a sysroot. Serial numbers,
// process ids and cgroup names are replaced; of the variables, only masks and overrides are noted.
std::string capture(const Sysroot& root, const Caller& caller);

}  // namespace gfxstack::host
