#pragma once

#include <string_view>

namespace gfxstack::cli {

// The bytes of gfxstack-guard.
std::string_view guard_program();

}  // namespace gfxstack::cli
