#pragma once

#include "cli/command.hpp"

namespace gfxstack::cli {

// Runs `check --each`, and returns the exit status.
int check_each(const Arguments& arguments);

}  // namespace gfxstack::cli
