#pragma once

// Counts a model's parameters as transformers does.

#include "inputs/model_files/shape.hpp"

namespace gfxstack::model_files {

Count parameters_of(const Shape& shape, const Layer& layer);
// Counts the tables other than the token embeddings: learned positions, and the embeddings of single layers.
Count parameters_in_lookups(const Shape& shape);
// Counts what is neither in a layer, a table nor the head's matrix, such as the last norm.
Count remaining_parameters(const Shape& shape);
Count parameters_of(const Shape& shape);

}  // namespace gfxstack::model_files
