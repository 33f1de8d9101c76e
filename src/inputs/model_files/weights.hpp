#pragma once

#include <map>

#include "inputs/model_files/precisions.hpp"
#include "inputs/model_files/tensor.hpp"

namespace gfxstack::model_files {

// The bytes of a model's weights, in the parts that engines place separately.
struct Weights {
  std::vector<double> layers;
  std::vector<double> experts;  // the share of each layer that its routed experts have
  double embeddings = 0;
  double lookups = 0;  // other tables that are only indexed
  double head = 0;     // zero if the embeddings serve as the head
  double tower = 0;
  double rest = 0;
  // For each of ggml's types, the number of values in the largest matrix of a layer, other than its experts.
  std::map<std::string, Count, std::less<>> largest_matrix;

  double outside_layers() const { return embeddings + lookups + head + tower + rest; }
  double total() const;
  void scale(double factor);
};

struct Weighed {
  Weights weights;
  Count values = 0;  // the number of parameters, unless several are packed into one value
};

// Adds up the tensors that an engine loads.
Weighed weigh(const std::vector<Tensor>& tensors, const Shape& shape);

// Works the weights out from the shape alone.
Weights worked_out(const Shape& shape, Count tower_parameters, const Precisions& precisions);

}  // namespace gfxstack::model_files
