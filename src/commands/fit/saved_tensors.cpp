#include "commands/fit/saved_tensors.hpp"

#include <algorithm>

#include "base/util/lists.hpp"

namespace gfxstack::fit {
namespace {

using model_files::Norm;

double floats(Count count) { return 4 * real(count); }

}  // namespace

bool SavedTensors::has_adapter(const model_files::Matrix& matrix) const {
  return !trains_all() &&
         std::ranges::any_of(matrix.roles, [&](const std::string& role) { return util::has(job_.targets, role); });
}

// Matrices that read one tensor share it.
double SavedTensors::input_of(std::initializer_list<const char*> roles, Count size) const {
  const auto is_trained = [&](const char* role) { return trains_all() || util::has(job_.targets, role); };
  return std::ranges::any_of(roles, is_trained) ? values(size) : 0;
}

// All but the native layer norm copy their input to float32. A weight that learns needs the normalised values too.
double SavedTensors::of_norm(Count size) const {
  if (shape_.norm == Norm::layer) return values(size);
  const double normalised = shape_.norm == Norm::rms ? values(size) : floats(size);
  return floats(size) * (shape_.norm == Norm::layer_f32 ? 2 : 1) + (trains_all() ? normalised : 0);
}

double SavedTensors::of_attention(const model_files::Attention& attention) const {
  const Count queries = attention.heads * attention.key_size;
  const Count output = attention.heads * attention.value_size;
  const Count keys = attention.kv_heads * attention.key_size;
  double sum = input_of({"q", "k", "v"}, shape_.hidden);
  if (shape_.qk_norm != model_files::QkNorm::none)
    sum += shape_.qk_norm == model_files::QkNorm::unweighted ? floats(queries + keys) : of_norm(queries + keys);
  sum += of_norm(attention.query_rank + attention.latent_rank) + input_of({"q"}, attention.query_rank) +
         input_of({"k", "v"}, attention.latent_rank);
  if (attention.gate != model_files::OutputGate::none) sum += values(output);

  if (job_.eager_attention) {
    // Keys and values are repeated for each head, and the softmax is kept in float32 and as it is used.
    const Count scores = attention.heads * job_.context;
    return sum + values(2 * queries + output) + values(scores) +
           (value_bytes() < 4 && !attention.sinks ? floats(scores) : 0) + (shape_.caps_scores ? values(scores) : 0) +
           input_of({"o"}, output);
  }
  // The values are a view, which keeps the whole of a matrix's output.
  Count beside_values = shape_.fused_qkv && !shape_.learned_positions ? queries + keys : 0;
  if (attention.latent_rank > 0) beside_values = attention.heads * (attention.key_size - attention.rotary_size);
  return sum + values(queries + keys + attention.kv_heads * attention.value_size + beside_values + output) +
         floats(attention.heads) + (shape_.joins_queries ? input_of({"o"}, output) : 0);
}

// A gate keeps its input, its output and the other factor.
double SavedTensors::of_feed_forward(Count width) const {
  const Count steps = (shape_.gated ? 3U : 1U) + (shape_.activation_by_hand ? 3U : 0U);
  return values(steps * width) + input_of({"down"}, width);
}

// Each expert gets a copy of its tokens, and its output is kept for the router's gradient.
double SavedTensors::of_experts() const {
  const model_files::Experts& experts = shape_.experts;
  const double each = input_of({"gate", "up"}, shape_.hidden) + of_feed_forward(experts.width) + values(shape_.hidden);
  return real(shape_.runs_every_expert ? experts.count : experts.used) * each + floats(experts.count) +
         of_feed_forward(experts.shared_width) + (experts.shared_gate ? values(shape_.hidden) : 0) +
         (shape_.routes_in_f32 && trains_all() ? floats(shape_.hidden) : 0);
}

double SavedTensors::of_layer(const model_files::Layer& layer) const {
  double sum = real(layer.norms) * of_norm(shape_.hidden);
  if (layer.attention) sum += of_attention(*layer.attention);
  if (!shape_.parallel && (layer.has_experts || layer.width > 0)) sum += input_of({"gate", "up"}, shape_.hidden);
  sum += of_feed_forward(layer.width) + (layer.has_experts ? of_experts() : 0);
  for (const model_files::Matrix& matrix : matrices_of(shape_, layer))
    if (has_adapter(matrix))
      sum += values(job_.rank * (matrix.part == model_files::Part::expert ? shape_.experts.used : 1));
  return sum;
}

double SavedTensors::after_layers() const {
  return of_norm(shape_.hidden) + (trains_all() || job_.chunked_loss ? values(shape_.hidden) : 0);
}

// The log-softmax, in float32.
double SavedTensors::of_loss() const {
  return floats(shape_.vocabulary) + (shape_.caps_logits ? values(shape_.vocabulary) : 0);
}

}  // namespace gfxstack::fit
