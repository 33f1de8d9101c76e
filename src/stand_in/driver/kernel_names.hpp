#pragma once

#include <cstdint>
#include <string_view>

namespace gfxstack::stand_in {

// Returns the name of the kernel whose descriptor lies at that address, or nothing if no code object holds it.
std::string_view kernel_name(std::uint64_t descriptor);

// Counts a launch in the ledger.
void count_launch(std::string_view name);

}  // namespace gfxstack::stand_in
