#pragma once

// The files of payload/, as built into the program.

#include <map>
#include <string_view>

namespace gfxstack::selftest {

inline constexpr std::string_view kProgramName = "gfxstack-selftest";

// Their text, by name.
const std::map<std::string_view, std::string_view>& payload_files();

}  // namespace gfxstack::selftest
