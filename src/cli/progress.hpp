#pragma once

#include <string_view>

namespace gfxstack::cli {

// Writes lines for a person, not a script, to standard error.
void print_progress(std::string_view lines);

}  // namespace gfxstack::cli
