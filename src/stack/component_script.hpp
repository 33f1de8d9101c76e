#pragma once

#include <string>

#include "spec/spec.hpp"
#include "stack/gpu_list.hpp"

namespace gfxstack::stack {

// The Bash that builds a component in its source folder and installs it under $PREFIX.
std::string component_script(const spec::Component& component, const GpuList& gpus);

}  // namespace gfxstack::stack
