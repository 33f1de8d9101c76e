#pragma once

#include <optional>

#include "model/shape.hpp"
#include "util/value.hpp"

namespace gfxstack::model {

// Counts the parameters of the vision tower and of its projector into the text model. Returns nothing for a type of
// model whose tower is not known.
std::optional<Count> vision_parameters(const util::Value& config, Count text_hidden);

}  // namespace gfxstack::model
