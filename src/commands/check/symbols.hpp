#pragma once

// Symbols by their names.

#include <string>
#include <string_view>

namespace gfxstack::check {

// Returns whether the symbol is of torch's C or C++ interface.
bool is_symbol_of_torch(std::string_view symbol);

// Returns the symbol, followed by its C++ name if it has one.
std::string readable_symbol(const std::string& symbol);

}  // namespace gfxstack::check
