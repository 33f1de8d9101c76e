#pragma once

#include <vector>

#include "base/net/exchange.hpp"
#include "cli/command.hpp"
#include "inputs/image/open.hpp"

namespace gfxstack::cli {

// For every command that can reach a registry.
std::vector<Option> network_options();
net::Settings network_settings(const Arguments& arguments);
// With those, and --no-cache.
image::OpenOptions open_options(const Arguments& arguments);

}  // namespace gfxstack::cli
