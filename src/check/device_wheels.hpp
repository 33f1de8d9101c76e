#pragma once

#include <string>
#include <vector>

#include "system/python.hpp"

namespace gfxstack::check {

// The distributions that the package's extra device-PROCESSOR asks for and the environment lacks.
std::vector<std::string> absent_device_wheels(const inventory::Package& package, const system::Environment& environment,
                                              const std::string& processor);

}  // namespace gfxstack::check
