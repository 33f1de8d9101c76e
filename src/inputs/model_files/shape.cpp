#include "inputs/model_files/shape.hpp"

#include "base/util/lists.hpp"

namespace gfxstack::model_files {
namespace {

using Matrices = std::vector<Matrix>;

Matrix matrix(const Shape& shape, std::vector<std::string> roles, Count inputs, Count outputs) {
  const bool has_bias = util::has(shape.biases, roles.front());
  return {std::move(roles), inputs, outputs, has_bias};
}

Matrices latent_attention(const Shape& shape) {
  const Latent& latent = shape.latent;
  const Count queries = shape.heads * shape.key_size;
  Matrices matrices{{{"q"}, latent.query_rank > 0 ? latent.query_rank : shape.hidden, queries},
                    matrix(shape, {"k", "v"}, shape.hidden, latent.rank + latent.rotary_size),
                    {{"k", "v"}, latent.rank, shape.heads * (shape.key_size - latent.rotary_size + shape.value_size)}};
  if (latent.query_rank > 0) matrices.push_back(matrix(shape, {"q"}, shape.hidden, latent.query_rank));
  return matrices;
}

Matrices attention_inputs(const Shape& shape) {
  if (shape.latent.rank > 0) return latent_attention(shape);
  const Count queries = shape.heads * shape.key_size;
  const Count keys = shape.kv_heads * shape.key_size;
  const Count values = shape.kv_heads * shape.value_size;
  if (shape.fused_qkv) return {matrix(shape, {"q", "k", "v"}, shape.hidden, queries + keys + values)};
  return {matrix(shape, {"q"}, shape.hidden, queries), matrix(shape, {"k"}, shape.hidden, keys),
          matrix(shape, {"v"}, shape.hidden, values)};
}

Matrices feed_forward(const Shape& shape, Count width) {
  const Matrix down = matrix(shape, {"down"}, width, shape.hidden);
  if (!shape.gated) return {matrix(shape, {"up"}, shape.hidden, width), down};
  if (shape.fused_gate_up) return {matrix(shape, {"gate", "up"}, shape.hidden, 2 * width), down};
  return {matrix(shape, {"gate"}, shape.hidden, width), matrix(shape, {"up"}, shape.hidden, width), down};
}

Matrices expert_feed_forward(const Shape& shape) {
  const Experts& experts = shape.experts;
  Matrices matrices = feed_forward(shape, experts.width);
  for (Matrix& each : matrices) {
    each.has_bias = util::has(shape.biases, "expert");
    each.is_expert = true;
    each.copies = experts.count;
  }
  matrices.push_back(matrix(shape, {"router"}, shape.hidden, experts.count));
  if (experts.shared_width > 0) util::append(matrices, feed_forward(shape, experts.shared_width));
  if (experts.shared_gate) matrices.push_back({{"router"}, shape.hidden, 1});
  return matrices;
}

Count norm_parameters(const Shape& shape, Count size) { return shape.norm == Norm::layer ? 2 * size : size; }

}  // namespace

std::vector<Matrix> matrices_of(const Shape& shape, const Layer& layer) {
  Matrices matrices = attention_inputs(shape);
  matrices.push_back(matrix(shape, {"o"}, shape.heads * shape.value_size, shape.hidden));
  util::append(matrices, layer.has_experts ? expert_feed_forward(shape) : feed_forward(shape, shape.width));
  return matrices;
}

Count parameters_of(const Shape& shape, const Layer& layer) {
  Count normed = shape.norms * shape.hidden + shape.latent.query_rank + shape.latent.rank;
  if (shape.qk_norm != QkNorm::none)
    normed += shape.key_size * (shape.qk_norm == QkNorm::head ? 2 : shape.heads + shape.kv_heads);
  Count sum = norm_parameters(shape, normed) + (shape.sinks ? shape.heads : 0);
  for (const Matrix& each : matrices_of(shape, layer))
    sum += each.parameters() + (each.has_bias ? each.copies * each.outputs : 0);
  return sum;
}

Count parameters_outside_layers(const Shape& shape) {
  const Count rows = (shape.tied ? 1 : 2) * shape.vocabulary + (shape.learned_positions ? shape.longest_context : 0);
  return rows * shape.hidden + norm_parameters(shape, shape.hidden) +
         (util::has(shape.biases, "head") ? shape.vocabulary : 0);
}

Count parameters_of(const Shape& shape) {
  Count sum = parameters_outside_layers(shape);
  for (const Layer& layer : shape.layers) sum += parameters_of(shape, layer);
  return sum;
}

}  // namespace gfxstack::model_files
