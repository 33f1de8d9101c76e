#pragma once

// What PyTorch's autograd keeps from the forward pass of a transformers model, in bytes for each token. An operation
// saves what its gradients need, so a frozen matrix saves nothing, and a frozen norm less.

#include "commands/fit/estimate.hpp"

namespace gfxstack::fit {

class SavedTensors {
 public:
  // Both must outlive it.
  SavedTensors(const model_files::Shape& shape, const Job& job) : shape_(shape), job_(job) {}

  // Of a weight, a gradient or an activation.
  double value_bytes() const { return job_.precision == "f32" ? 4 : 2; }
  bool has_adapter(const model_files::Matrix& matrix) const;

  // Leaves out what a recurrence, an indexer or a compressor saves, which depends on the kernels that are installed.
  double of_layer(const model_files::Layer& layer) const;
  // The last norm, and the input of the head.
  double after_layers() const;
  double of_loss() const;

 private:
  bool trains_all() const { return job_.mode == Mode::full; }
  double values(Count count) const { return real(count) * value_bytes(); }
  double input_of(std::initializer_list<const char*> roles, Count size) const;
  double of_norm(Count size) const;
  double of_attention(const model_files::Attention& attention) const;
  double of_feed_forward(Count width) const;
  double of_experts() const;

  const model_files::Shape& shape_;
  const Job& job_;
};

}  // namespace gfxstack::fit
