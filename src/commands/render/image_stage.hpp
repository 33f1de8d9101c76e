#pragma once

#include "commands/render/plan_writer.hpp"

namespace gfxstack::render {

// Adds the image, which starts with `contents`, and the stages that test it.
void add_image_stage(PlanWriter& writer, const Instructions& contents, const std::string& lock_text);

}  // namespace gfxstack::render
