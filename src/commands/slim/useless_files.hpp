#pragma once

#include <unordered_map>

#include "commands/slim/result.hpp"
#include "commands/slim/wanted.hpp"

namespace gfxstack::slim {

using UselessFiles = std::unordered_map<const inventory::Node*, Kind>;

// The regular files and symbolic links that no chosen GPU would open. A file is among them under all its names or none,
// and not if a link that stays leads to it.
UselessFiles find_useless_files(const check::Subject& subject, const Wanted& wanted, Depth depth);

}  // namespace gfxstack::slim
