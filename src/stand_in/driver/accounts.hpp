#pragma once

// How much of each GPU's memory is in use, across processes. GPUs are counted from 0.

#include <cstdint>
#include <string_view>

namespace gfxstack::stand_in {

// Returns what all living processes hold on that GPU.
std::uint64_t used_bytes(std::uint32_t gpu);

// Returns false, and charges nothing, if the GPU does not have that much left.
bool charge(std::uint32_t gpu, std::uint64_t bytes);

void refund(std::uint32_t gpu, std::uint64_t bytes);

// A child does not own its parent's memory.
void forget_account();

// Returns a descriptor from which used_bytes() can be read as text, for the GPU that a path of sysfs belongs to.
int open_used_bytes(std::string_view path);

}  // namespace gfxstack::stand_in
