#pragma once

// Parts of a target id, for text that need not be a sound one.

#include <string_view>

namespace gfxstack::gpu {

// "gfx90a" of gfx90a:xnack-
inline std::string_view processor_of(std::string_view id) { return id.substr(0, id.find(':')); }

// "gfx10" of gfx1030
inline std::string_view generation_of(std::string_view processor) { return processor.substr(0, processor.size() - 2); }

}  // namespace gfxstack::gpu
