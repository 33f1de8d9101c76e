#pragma once

#include "inputs/model_files/gguf.hpp"
#include "inputs/model_files/shape.hpp"

namespace gfxstack::model_files {

// Returns what any GGUF file says of itself: its type and the number of its layers, which are left empty.
Shape outline_of(const Gguf& gguf);

// Returns the model as llama.cpp would run it, or throws NotUnderstood. `architectures` is data/architectures.toml.
Shape shape_of(const Gguf& gguf, const util::Value& architectures);

}  // namespace gfxstack::model_files
