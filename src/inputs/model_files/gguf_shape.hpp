#pragma once

#include "inputs/model_files/gguf.hpp"
#include "inputs/model_files/shape.hpp"

namespace gfxstack::model_files {

// As llama.cpp would run it. `architectures` is data/architectures.toml.
Shape shape_of(const Gguf& gguf, const util::Value& architectures);

}  // namespace gfxstack::model_files
