#pragma once

// The archive of static libraries and of .deb packages: "!<arch>\n", then members on even offsets, each after a 60-byte
// header with its name in bytes 0 to 15 and its size, in decimal, in bytes 48 to 57.

#include <functional>
#include <string_view>

#include "base/util/source.hpp"

namespace gfxstack::binary {

inline constexpr std::string_view kArMagic = "!<arch>\n";

// Names come as the header has them: a long one is only a reference such as "/123".
void for_each_ar_member(const util::Content& archive,
                        const std::function<void(std::string_view name, const util::Content& member)>& visit);

}  // namespace gfxstack::binary
