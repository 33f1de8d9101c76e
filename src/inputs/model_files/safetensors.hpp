#pragma once

// Eight bytes give the length of a JSON object, which gives each tensor's type, shape and place in the rest of the
// file. https://github.com/huggingface/safetensors

#include <vector>

#include "base/util/source.hpp"
#include "inputs/model_files/tensor.hpp"

namespace gfxstack::model_files {

// Reads the header only. A file that is too short for its tensors is a FormatError.
std::vector<Tensor> read_safetensors(const util::Source& file);

}  // namespace gfxstack::model_files
