#pragma once

#include <vector>

#include "inputs/host/smi_output.hpp"
#include "inputs/host/sysroot.hpp"

namespace gfxstack::host {

// The AMD cards that the graphics driver shows, for a kernel without KFD. HIP cannot use them. `index` is the N of
// /dev/dri/cardN.
std::vector<SmiGpu> read_bare_cards(const Sysroot& root);

}  // namespace gfxstack::host
