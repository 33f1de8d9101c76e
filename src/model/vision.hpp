#pragma once

#include <optional>

#include "model/shape.hpp"
#include "util/value.hpp"

namespace gfxstack::model {

// Of the tower and its projector into a text model of that hidden size, for Gemma 3, LLaVA and Mistral 3.
std::optional<Count> vision_parameters(const util::Value& config, Count text_hidden);

}  // namespace gfxstack::model
