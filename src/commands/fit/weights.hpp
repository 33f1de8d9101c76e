#pragma once

#include "inputs/model_files/model.hpp"

namespace gfxstack::fit {

// As the checkpoint has them.
model_files::Weights stored_weights(const model_files::Model& model);

// If they were converted to that number type. Quantisers other than llama.cpp's leave all but the layers' matrices
// at `plain_bytes` each.
model_files::Weights converted_weights(const model_files::Model& model, const std::string& type,
                                       double plain_bytes = 2);

}  // namespace gfxstack::fit
