#pragma once

#include <string>

#include "base/util/value.hpp"

namespace gfxstack::report {

// In block style, and ASCII only. Text that could be taken for anything else is quoted.
std::string to_yaml(const util::Value& document);

}  // namespace gfxstack::report
