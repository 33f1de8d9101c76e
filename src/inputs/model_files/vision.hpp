#pragma once

#include <optional>

#include "base/util/value.hpp"
#include "inputs/model_files/shape.hpp"

namespace gfxstack::model_files {

// Counts the parameters of the vision tower and of its projector into the text model. Returns nothing for a type of
// model whose tower is not known. `towers` is data/vision-towers.toml.
std::optional<Count> vision_parameters(const util::Value& config, Count text_hidden, const util::Value& towers);

}  // namespace gfxstack::model_files
