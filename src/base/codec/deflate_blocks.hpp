#pragma once

#include <string>

#include "base/util/cursor.hpp"

namespace gfxstack::codec {

// Deflate blocks, none of them the last, that refer to nothing before them and end on a byte. So they can be joined.
std::string deflate_blocks(util::Bytes plain);

}  // namespace gfxstack::codec
