#pragma once

#include "model/model.hpp"

namespace gfxstack::fit {

// As the checkpoint has them.
model::Weights stored_weights(const model::Model& model);

// If they were converted to that number type. Quantisers other than llama.cpp's leave all but the layers' matrices
// at `plain_bytes` each.
model::Weights converted_weights(const model::Model& model, const std::string& type, double plain_bytes = 2);

}  // namespace gfxstack::fit
