#pragma once

// The base, its repositories, and the packages that stay in the image.

#include "commands/render/plan_writer.hpp"

namespace gfxstack::render {

// Adds the base and the stages that give it further repositories. Returns the last of them.
std::string add_foundation(PlanWriter& writer);

// Returns the LABEL that shows which layers are a base image's. It must come before any other layer.
Instructions end_of_base(const PlanWriter& writer);

// Installs ROCm's run time, the spec's packages and `more`.
Instructions lasting_packages(const PlanWriter& writer, const Words& more, const Words& removals);

}  // namespace gfxstack::render
