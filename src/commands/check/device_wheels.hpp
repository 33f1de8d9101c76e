#pragma once

#include <string>
#include <vector>

#include "inputs/rootfs/python.hpp"

namespace gfxstack::check {

// The distributions that the package's extra device-PROCESSOR asks for and the environment lacks.
std::vector<std::string> absent_device_wheels(const inventory::Package& package, const rootfs::Environment& environment,
                                              const std::string& processor);

}  // namespace gfxstack::check
