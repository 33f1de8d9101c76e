#pragma once

#include "commands/render/draft.hpp"

namespace gfxstack::render {

// Adds the toolchain, the builder and a stage per component, each after those that it needs.
void add_component_stages(Draft& draft, const std::string& foundation);

// The instructions that take what they installed into the image, with the packages that it links to.
std::string copy_components(Draft& draft);

}  // namespace gfxstack::render
