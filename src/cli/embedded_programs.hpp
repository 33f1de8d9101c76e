#pragma once

// The programs that gfxstack carries inside it, and puts into images.

#include <string_view>
#include "commands/test/request.hpp"

namespace gfxstack::cli {

// Returns the bytes of gfxstack-guard.
std::string_view guard_program();

test::Programs stand_in_programs();

}  // namespace gfxstack::cli
