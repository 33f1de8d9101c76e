#pragma once

#include <vector>

#include "cli/command.hpp"

namespace gfxstack::cli {

// --module, and then the options that only it uses.
std::vector<Option> module_options();
// `render --module`.
void render_module(const Arguments& arguments);

}  // namespace gfxstack::cli
