#pragma once

#include "commands/render/plan_writer.hpp"

namespace gfxstack::render {

// Adds the toolchain, the builder and a stage per component, each after those that it needs.
void add_component_stages(PlanWriter& writer, const std::string& foundation);

// Returns the instructions that take what they installed into the image, with the packages that it links to.
Instructions copy_components(PlanWriter& writer);

}  // namespace gfxstack::render
