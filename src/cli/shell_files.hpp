#pragma once

// Manual pages and completions, from the definitions that --help prints.

#include "cli/command.hpp"

namespace gfxstack::cli {

// `gpu_names` are offered after --gpu.
std::string bash_completion(const std::vector<Command>& commands, const std::vector<std::string>& gpu_names);
std::string zsh_completion(const std::vector<Command>& commands, const std::vector<std::string>& gpu_names);
std::string fish_completion(const std::vector<Command>& commands, const std::vector<std::string>& gpu_names);

std::string man_page(const std::vector<Command>& commands);
std::string man_page(const Command& command);

}  // namespace gfxstack::cli
