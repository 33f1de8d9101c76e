#include "cli/command.hpp"

namespace gfxstack::cli {

// Each is defined in NAME_command.cpp.
Command check_command();

std::vector<Command> all_commands() { return {check_command()}; }

}  // namespace gfxstack::cli
