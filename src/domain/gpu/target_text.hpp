#pragma once

// Parts of a target id, for text that need not be a sound one.

#include <string_view>

namespace gfxstack::gpu {

// "gfx90a" of gfx90a:xnack-
inline std::string_view processor_of(std::string_view id) { return id.substr(0, id.find(':')); }

// The generation of gfx1030 is "gfx10".
inline bool same_generation(std::string_view one, std::string_view other) {
  return one.substr(0, one.size() - 2) == other.substr(0, other.size() - 2);
}

}  // namespace gfxstack::gpu
