#pragma once

#include <string>
#include <string_view>

#include "base/util/value.hpp"

namespace gfxstack::spec {

// A key, in quotes if it needs them.
std::string toml_key(std::string_view key);

// The value on one line.
std::string toml_value(const util::Value& value);

// A header and a line per member, or nothing if there is none. Members that are null, false, or empty are left out,
// here and in inline tables.
std::string toml_table(std::string_view header, const util::Value::Object& members);

}  // namespace gfxstack::spec
