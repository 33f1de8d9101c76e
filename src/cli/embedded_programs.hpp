#pragma once

// The programs that gfxstack carries inside it, and puts into images.

#include <string_view>
#include "commands/test/request.hpp"

namespace gfxstack::cli {

// Returns the bytes of gfxstack-guard.
std::string_view guard_program();

// Returns the bytes of the library that `build --file` preloads into RUN steps.
std::string_view build_step_library();

test::Programs stand_in_programs();

}  // namespace gfxstack::cli
