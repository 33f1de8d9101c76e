#pragma once

#include <cstdint>
#include <optional>

#include "inputs/host/host.hpp"

namespace gfxstack::host {

// What the kernel could hand out, or less if this process's cgroup allows less.
std::optional<std::uint64_t> available_ram(const Sysroot& root);

// What a GPU may take of that much available RAM.
std::optional<std::uint64_t> spare_ram(std::optional<std::uint64_t> available);

// How much of the GPU's pool is free now. Cheap enough to poll: for a whole discrete card it reads one file.
std::optional<std::uint64_t> read_free_bytes(const Sysroot& root, const Gpu& gpu);

}  // namespace gfxstack::host
