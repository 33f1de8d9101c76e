#pragma once

#include <string>
#include <string_view>

#include "base/util/cursor.hpp"

namespace gfxstack::codec {

std::string to_base64(util::Bytes bytes);
// Throws FormatError.
std::string from_base64(std::string_view text);

}  // namespace gfxstack::codec
