#pragma once

#include <vector>

#include "cli/command.hpp"
#include "inputs/engine/remotes.hpp"

namespace gfxstack::cli {

// --builder, --cache-from and --cache-to.
std::vector<Option> remote_options();
// What they say, with an --output that names a registry, and the network options.
engine::Remotes remotes_of(const Arguments& arguments);

}  // namespace gfxstack::cli
