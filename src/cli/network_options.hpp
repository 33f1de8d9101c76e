#pragma once

#include <vector>

#include "cli/command.hpp"
#include "net/exchange.hpp"

namespace gfxstack::cli {

// For every command that can reach a registry.
std::vector<Option> network_options();
net::Settings network_settings(const Arguments& arguments);

}  // namespace gfxstack::cli
