#include "inputs/model_files/parameters.hpp"

#include "base/util/lists.hpp"
#include "inputs/model_files/matrices.hpp"

namespace gfxstack::model_files {
namespace {

Count norm_parameters(const Shape& shape, Count size) { return shape.norm == Norm::layer ? 2 * size : size; }

Count vector_parameters(const Shape& shape, const Attention& attention) {
  Count normed = attention.query_rank + attention.latent_rank;
  if (shape.qk_norm == QkNorm::head) normed += attention.key_size * (attention.shares_cache ? 1 : 2);
  if (shape.qk_norm == QkNorm::whole) normed += attention.key_size * (attention.heads + attention.kv_heads);
  if (attention.form == Attention::Form::compressed) normed += attention.key_size;
  const Count sum = norm_parameters(shape, normed) + (attention.sinks ? attention.heads : 0);
  if (attention.compression == 0) return sum + 2 * attention.indexer.size;
  // Each compressor has a norm, and a bias for each position in its group of tokens.
  return sum +
         (1 + attention.compression * attention.compressor_overlap()) * (attention.key_size + attention.indexer.size);
}

// The convolution, the norm, and each head's rates of decay.
Count vector_parameters(const Shape& shape, const Recurrence& recurrence) {
  const Count convolution = recurrence.channels() * (recurrence.kernel + (util::has(shape.biases, "conv") ? 1 : 0));
  if (recurrence.form == Recurrence::Form::mamba2) return convolution + recurrence.inner_size() + 3 * recurrence.heads;
  const Count steps = recurrence.form == Recurrence::Form::kimi_delta ? recurrence.inner_size() : recurrence.heads;
  return convolution + recurrence.head_size + recurrence.heads + steps;
}

// A hyper-connection makes `outputs` mixing weights from all residual streams.
Count mixer_parameters(const Shape& shape, Count outputs, Count scales) {
  return shape.streams == 0 ? 0 : outputs * (shape.streams * shape.hidden + 1) + scales;
}

}  // namespace

Count parameters_of(const Shape& shape, const Layer& layer) {
  Count sum = norm_parameters(shape, layer.norms * shape.hidden);
  sum += 2 * mixer_parameters(shape, (2 + shape.streams) * shape.streams, 3);
  if (layer.attention) sum += vector_parameters(shape, *layer.attention);
  if (layer.recurrence) sum += vector_parameters(shape, *layer.recurrence);
  if (layer.has_experts && shape.experts.scales) sum += shape.experts.count;
  for (const Matrix& each : matrices_of(shape, layer))
    sum += each.parameters() + (each.has_bias ? each.copies * each.outputs : 0);
  return sum;
}

Count parameters_in_lookups(const Shape& shape) {
  return (shape.learned_positions ? shape.longest_context * shape.hidden : 0) +
         shape.layer_input_vocabulary * shape.layers.size() * shape.layer_input_size;
}

Count remaining_parameters(const Shape& shape) {
  return norm_parameters(shape, shape.hidden) + mixer_parameters(shape, shape.streams, 1) +
         (shape.hidden * shape.layers.size() + 1) * shape.layer_input_size +
         (util::has(shape.biases, "head") ? shape.vocabulary : 0);
}

Count parameters_of(const Shape& shape) {
  Count sum = (shape.tied ? 1 : 2) * shape.vocabulary * shape.hidden;
  for (const Layer& layer : shape.layers) sum += parameters_of(shape, layer);
  return sum + parameters_in_lookups(shape) + remaining_parameters(shape);
}

}  // namespace gfxstack::model_files
