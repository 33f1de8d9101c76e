#pragma once

#include <vector>

#include "commands/slim/wanted.hpp"

namespace gfxstack::slim {

// Returns all that `pip uninstall` would remove of other GPUs' device wheels, their metadata included. A wheel stays if
// one that stays requires it, and a file stays if such a wheel has it too.
std::vector<const inventory::Node*> files_of_others_device_wheels(const check::Subject& subject, const Wanted& wanted);

}  // namespace gfxstack::slim
