#pragma once

#include <string_view>

#include "base/util/value.hpp"

namespace gfxstack::doctor {

// Returns the first document, with every scalar as text. Bad syntax, deep nesting and aliases are a FormatError.
util::Value parse_yaml(std::string_view text);

}  // namespace gfxstack::doctor
