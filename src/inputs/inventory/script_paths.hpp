#pragma once

#include <string_view>
#include <vector>

#include "inputs/inventory/facts.hpp"

namespace gfxstack::inventory {

// The keys of the settings that paths_in_script() returns.
inline constexpr std::string_view kScriptPath = "path in script";
inline constexpr std::string_view kScriptProgramFolder = "PATH in script";
inline constexpr std::string_view kScriptLibraryFolder = "LD_LIBRARY_PATH in script";

// Returns each word of the shell text that may be a path, once. The text is not parsed as a program: every word outside
// a comment counts, whether or not its line would run. A word may start with a variable, as in $APP/bin/server.
std::vector<Setting> paths_in_script(std::string_view script);

}  // namespace gfxstack::inventory
