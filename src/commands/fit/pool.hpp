#pragma once

#include "commands/fit/estimate.hpp"

namespace gfxstack::fit {

// Spreads `total` over the devices by the room that each has. Every device must hold `on_each` of it.
std::vector<Load> pooled(double total, double on_each, const std::vector<Device>& devices);

// Returns how many layers, from the first on, --gpu-layers leaves on the CPU.
std::size_t layers_on_cpu(const Question& question);

}  // namespace gfxstack::fit
