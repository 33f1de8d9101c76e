#pragma once

#include "commands/build/request.hpp"

namespace gfxstack::build {

// Lints `request.recipe`, and unless that fails has an engine build it for the GPUs. The image then goes through the
// same gate as a spec's. A step that fails is an Error.
BuildOutcome build_recipe(const BuildRequest& request);

}  // namespace gfxstack::build
