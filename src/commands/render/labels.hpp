#pragma once

#include "commands/render/instructions.hpp"
#include "inputs/spec/spec.hpp"

namespace gfxstack::render {

// Returns the labels from which a later `check` learns an image's GPUs and what its hosts supply.
Pairs check_labels(const spec::Spec& spec);

}  // namespace gfxstack::render
