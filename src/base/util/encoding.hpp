#pragma once

#include <string>
#include <string_view>

namespace gfxstack::util {

// Text as editors and shells save it, with no byte-order mark and with plain line feeds. UTF-16 is an Error that
// carries `name`.
std::string with_plain_encoding(std::string_view text, const std::string& name);

}  // namespace gfxstack::util
