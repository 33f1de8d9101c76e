#pragma once

// Options that mean the same in every command.

#include <cstdint>

#include "cli/command.hpp"

namespace gfxstack::cli {

// `what` is "report", say.
Option format_option(const std::string& what, std::vector<std::string> formats = {"text", "json"});

// Nothing if the option was not given, and an Error if it is out of range.
std::optional<std::uint64_t> number_of(const Arguments& arguments, const std::string& option, std::uint64_t least,
                                       std::uint64_t most);
std::optional<std::uint64_t> size_of(const Arguments& arguments, const std::string& option, std::uint64_t least = 0);

}  // namespace gfxstack::cli
