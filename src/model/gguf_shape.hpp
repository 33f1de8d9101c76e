#pragma once

#include "model/gguf.hpp"
#include "model/shape.hpp"

namespace gfxstack::model {

// As llama.cpp would run it. `architectures` is data/architectures.toml.
Shape shape_of(const Gguf& gguf, const util::Value& architectures);

}  // namespace gfxstack::model
