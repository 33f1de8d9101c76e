#include "commands/fit/llama_cpp_buffers.hpp"

#include <algorithm>
#include <cmath>

#include "base/util/text.hpp"
#include "commands/fit/layer_work.hpp"
#include "inputs/model_files/number_type.hpp"

namespace gfxstack::fit {
namespace {

constexpr Count kCellPadding = 256;
constexpr double kPoolHeadroom = 1.05;
constexpr double kPipelineCopies = 4;

// Returns what attention needs that grows with the context, apart from its mask and eager attention's scores.
double attention_scratch_bytes(const model_files::Attention& attention, const Job& job, double tokens) {
  using Form = model_files::Attention::Form;
  const CacheRules rules = llama_cpp_cache_rules(job);
  // Flash attention reads only float16, so it converts one layer's cache of any other type.
  const double cache =
      real(cached_tokens(attention, job.context, rules) * job.batch) * real(cached_values(attention, rules));
  const double converted = job.kv_type == "f16" || job.eager_attention ? 0 : cache * kHalfBytes;
  if (attention.indexer.size == 0) return converted;
  // An indexer scores each pair of tokens, and makes masks from the scores. The bytes for each pair were measured.
  const double pairs = tokens * real(job.context);
  if (attention.form == Form::plain) return std::max(converted, pairs * (4 + 8 * real(attention.indexer.heads)));
  return converted + pairs * (attention.form == Form::latent ? 8 : 5);
}

// The graph allocator reuses one buffer, so that must hold the inputs and the widest step of any layer.
double compute_buffer_bytes(const Question& question, double tokens) {
  const auto& [model, weights, facts, job, devices] = question;
  const model_files::Shape& shape = model.shape;
  const CacheRules rules = llama_cpp_cache_rules(job);
  double widest = 0;
  Count full_cells = 0;
  Count sliding_cells = 0;
  for (std::size_t i = 0; i < shape.layers.size(); ++i) {
    const model_files::Layer& layer = shape.layers[i];
    const LayerWork work = layer_work(shape, layer);
    double mixing = tokens * kFloatBytes * (work.mixing + score_values(layer, job));
    if (const auto& attention = layer.attention) {
      const Count cells = cached_tokens(*attention, job.context, rules);
      (attention->window > 0 ? sliding_cells : full_cells) = cells;
      mixing += attention_scratch_bytes(*attention, job, tokens);
    }
    // For a prompt, experts on the CPU are copied to the GPU, one of a layer's three tensors at a time.
    const bool is_copied = i < job.cpu_experts || (job.gpu_layers && i + *job.gpu_layers < shape.layers.size());
    widest =
        std::max({widest, mixing, tokens * kFloatBytes * work.feed_forward + (is_copied ? weights.experts[i] / 3 : 0)});
  }
  double inputs = tokens * real(full_cells + sliding_cells) * (job.eager_attention ? kFloatBytes : kHalfBytes);
  // If several GPUs hold the whole model, they work on successive micro-batches, and each of those has its own inputs.
  if (devices.size() > 1 && job.cpu_experts == 0 && job.gpu_layers.value_or(shape.layers.size()) >= shape.layers.size())
    inputs = kPipelineCopies * (inputs + 2 * tokens * kFloatBytes * real(shape.hidden));
  return widest + inputs + tokens * kFloatBytes * residual_values(shape);
}

// Returns the number of values in the largest matrix that this GPU expands to float16.
double expanded_values(const Question& question, const Device& device) {
  Count largest = 0;
  for (const Facts::Expansion& expansion : question.facts.expansions)
    for (const auto& [type, values] : question.weights.largest_matrix)
      if (util::matches_any(expansion.gpus, device.gpu.target.processor) && util::matches_any(expansion.types, type))
        largest = std::max(largest, values);
  return real(largest);
}

// Kernels take their temporary tensors from a pool, which keeps them for the next kernel. Those are the converted
// operands of a multiplication, and the partial results of flash attention.
double pool_bytes(const Question& question, const Device& device, double tokens) {
  const model_files::Shape& shape = question.model.shape;
  double operands = 0;
  double partial = 0;
  for (const model_files::Layer& layer : shape.layers) {
    operands = std::max({operands, real(layer.width + shape.hidden), score_values(layer, question.job)});
    if (layer.attention) partial = std::max(partial, real(layer.attention->heads * layer.attention->value_size));
  }
  return kPoolHeadroom *
         (kHalfBytes * (expanded_values(question, device) + tokens * operands) + kFloatBytes * tokens * partial);
}

}  // namespace

CacheRules llama_cpp_cache_rules(const Job& job) {
  const double bytes = model_files::number_type(job.kv_type).bytes_each();
  return {.block = kCellPadding,
          .beyond_window = job.micro_batch,
          .value_bytes = bytes,
          .index_bytes = bytes,
          .index_has_values = true};
}

Terms llama_cpp_buffers(const Question& question, const Device& device) {
  const Job& job = question.job;
  const double tokens = real(std::min(job.micro_batch, job.context * job.batch));
  return {.activations = std::round(compute_buffer_bytes(question, tokens)),
          .logits = real(job.batch * question.model.shape.vocabulary) * kFloatBytes,
          .working = std::round(pool_bytes(question, device, tokens)),
          .context = question.facts.hip_bytes};
}

}  // namespace gfxstack::fit
