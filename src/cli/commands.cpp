#include "cli/command.hpp"

namespace gfxstack::cli {

// Each is defined in NAME_command.cpp.

std::vector<Command> all_commands() { return {}; }

}  // namespace gfxstack::cli
