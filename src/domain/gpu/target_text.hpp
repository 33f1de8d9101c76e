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

// Returns whether a GPU is judged as the processor that an override makes it report. HIP loads another generation's
// code too, but that code cannot run, so it never makes up for code that the GPU lacks under its own name.
inline bool is_judged_as_reported(std::string_view own, std::string_view reported, bool lacks_own_code) {
  return !lacks_own_code || same_generation(own, reported);
}

}  // namespace gfxstack::gpu
