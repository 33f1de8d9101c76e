#pragma once

// The start-up guard in an image.

#include <string>

#include "commands/render/plan_writer.hpp"

namespace gfxstack::render {

// Puts the program and its facts into the context, and returns the instructions that copy them.
Instructions copy_guard(PlanWriter& writer);

// The entry point that runs the guard, and then `entrypoint`.
Words guarded(const Words& entrypoint);

}  // namespace gfxstack::render
