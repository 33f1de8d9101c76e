#pragma once

// How HIP chooses among a bundle's entries (hip_fatbin.cpp of ROCm/clr). There is no "nearest" processor.

#include <vector>

#include "domain/gpu/table.hpp"

namespace gfxstack::gpu {

// From worst to best.
enum class Match { none, spirv, generic, exact };

// A GPU in one mode: every feature that it has is on or off, except sramecc where its products differ.
struct Device {
  const Processor* processor = nullptr;
  Target target;
};

// The modes in which `gpu` can be. The first is the usual one, which has xnack as `xnack_by_default` says.
std::vector<Device> devices_for(const Target& gpu, const Table& table, bool xnack_by_default = false);

Match match(const Target& code, const Device& device);

}  // namespace gfxstack::gpu
