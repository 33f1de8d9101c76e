#pragma once

// The matrices that each kind of layer holds.

#include "inputs/model_files/shape.hpp"

namespace gfxstack::model_files {

// The part of a layer that a matrix belongs to. No quantiser touches a `router`, which stands for any small matrix
// that steers the others.
enum class Part { attention, recurrence, dense, expert, shared, router };

// How tensor parallelism spreads a matrix over the GPUs.
enum class Spread { divided, by_kv_head, copied };

struct Matrix {
  Part part = Part::attention;
  std::vector<std::string> roles;  // such as q, k, v, o, gate, up or down; several if it is fused
  Count inputs = 0;
  Count outputs = 0;
  Spread spread = Spread::divided;
  bool has_bias = false;
  Count copies = 1;  // one for each expert

  Count parameters() const { return copies * inputs * outputs; }
};

std::vector<Matrix> matrices_of(const Shape& shape, const Layer& layer);

}  // namespace gfxstack::model_files
