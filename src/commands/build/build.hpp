#pragma once

// `build` takes a spec's pins from its lock, renders a build context and has an engine build it. It checks each
// component as soon as that is built, and then the whole image, which it slims if the spec asks and tests on stand-in
// GPUs. The image gets its name, and is saved or pushed, only after it has passed.

#include "commands/build/request.hpp"

namespace gfxstack::build {

// Builds the spec's image and checks it. Only one that passes gets its name and output. A step that fails is an Error.
BuildOutcome build(const BuildRequest& request);

}  // namespace gfxstack::build
