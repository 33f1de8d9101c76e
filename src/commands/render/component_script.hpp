#pragma once

#include <string>
#include <vector>

#include "commands/render/gpu_list.hpp"
#include "inputs/spec/component.hpp"

namespace gfxstack::render {

// What a script depends on beyond the component's own keys.
struct ScriptContext {
  const GpuList& gpus;
  std::vector<const spec::Component*> needs;
  std::string version;  // of its wheel, if that is known
  std::string rocm_version;
};

// The Bash that builds a component in its source folder, and installs it under $PREFIX or into the Python environment.
std::string component_script(const spec::Component& component, const ScriptContext& context);

}  // namespace gfxstack::render
