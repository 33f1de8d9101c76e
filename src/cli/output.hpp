#pragma once

#include <string_view>

namespace gfxstack::cli {

// Writes a result to standard output. A full disk is an Error, never a short result.
void print_result(std::string_view text);

// Whether standard output is a terminal that wants colour.
bool wants_colour();

}  // namespace gfxstack::cli
