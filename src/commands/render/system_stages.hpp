#pragma once

// The base, its repositories, and the packages that stay in the image.

#include "commands/render/draft.hpp"

namespace gfxstack::render {

// Adds the base and the stages that give it further repositories. Returns the last of them.
std::string add_foundation(Draft& draft);

// The LABEL that shows which layers are a base image's. It must come before any other layer.
std::string end_of_base(const Draft& draft);

// Installs ROCm's run time, the spec's packages and `more`.
std::string lasting_packages(const Draft& draft, const Words& more, const Words& removals);

}  // namespace gfxstack::render
