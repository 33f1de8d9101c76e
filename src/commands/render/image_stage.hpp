#pragma once

#include "commands/render/plan_writer.hpp"

namespace gfxstack::render {

// Adds the image, which starts with `contents`, and the stage that tests it.
void add_image_stage(PlanWriter& writer, const std::string& contents, const std::string& lock_text);

}  // namespace gfxstack::render
