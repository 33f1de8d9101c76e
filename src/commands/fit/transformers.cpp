// Inference with transformers, which fills the GPUs with whole layers and grows the cache token by token.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "commands/fit/cache.hpp"
#include "commands/fit/layer_work.hpp"
#include "commands/fit/pool.hpp"
#include "inputs/model_files/number_type.hpp"

namespace gfxstack::fit {
namespace {

constexpr double kTorchAllocatorSlack = 0.05;

double transformers_state_bytes(const model_files::Layer& layer, double value_bytes) {
  if (const auto& recurrence = layer.recurrence)
    return real(recurrence->state_values()) * kFloatBytes +
           real(recurrence->channels() * recurrence->kernel) * value_bytes;
  if (!layer.attention || layer.attention->compression == 0) return 0;
  // A compressor holds vectors and scores for an unfinished group of tokens, and with overlap also for the one before.
  const model_files::Attention& attention = *layer.attention;
  const Count overlap = attention.compressor_overlap();
  const Count rows = (attention.compression - 1) * overlap + (overlap - 1) * attention.compression;
  return real(2 * rows * (attention.key_size + attention.indexer.size)) * value_bytes;
}

// Returns the bytes that a layer needs for each token of a chunk: its widest step, and the mask in 32 and in 16 bits.
double transformers_work_bytes(const model_files::Shape& shape, const model_files::Layer& layer, const Job& job) {
  const LayerWork work = layer_work(shape, layer);
  const double index_scores = layer.attention ? real(layer.attention->indexer.heads * job.context) : 0;
  const double widest = std::max({work.feed_forward, work.mixing + std::max(score_values(layer, job), index_scores)});
  return kFloatBytes * (widest + residual_values(shape)) + (kFloatBytes + kHalfBytes) * real(job.context);
}

}  // namespace

Estimate estimate_transformers(const Question& question) {
  const auto& [model, weights, facts, job, devices] = question;
  const model_files::Shape& shape = model.shape;
  const double value_bytes = model_files::number_type(job.kv_type).bytes_each();
  const CacheRules rules{
      .value_bytes = value_bytes, .index_bytes = value_bytes, .expands_latent = shape.transformers_expands_cache};
  Estimate estimate;
  Terms& terms = estimate.terms;
  const std::size_t on_cpu = layers_on_cpu(question);
  double work = 0;
  for (std::size_t i = 0; i < shape.layers.size(); ++i) {
    const model_files::Layer& layer = shape.layers[i];
    (i < on_cpu ? estimate.on_cpu : terms.weights) += weights.layers[i];
    (i < on_cpu ? estimate.on_cpu : terms.kv_cache) += real(job.batch) * cache_bytes(layer, job.context, rules);
    (i < on_cpu ? estimate.on_cpu : terms.state) += real(job.batch) * transformers_state_bytes(layer, value_bytes);
    work = std::max(work, transformers_work_bytes(shape, layer, job));
  }
  (on_cpu == shape.layers.size() ? estimate.on_cpu : terms.weights) += weights.outside_layers();
  terms.weights = std::round(terms.weights);

  // generate() reads a chunk of every prompt at once, and makes logits only for the last token of each.
  const double gpus = real(devices.size());
  const Count chunk = std::min(divided_up(job.micro_batch, job.batch), job.context);
  terms.activations = real(chunk * job.batch) * work * gpus;
  terms.logits = real(job.batch * shape.vocabulary) * kFloatBytes * gpus;
  terms.context = (facts.hip_bytes + facts.inference_bytes) * gpus;
  estimate.loads = pooled(terms.total(), (terms.activations + terms.logits + terms.context) / gpus, devices);
  estimate.low = terms.total() - terms.context / 2 - terms.activations / 2;
  estimate.high = terms.total() * (1 + kTorchAllocatorSlack);
  estimate.flags = {"device_map=\"auto\"", fmt::format("prefill_chunk_size={}", chunk)};
  if (job.eager_attention) estimate.flags.emplace_back("attn_implementation=\"eager\"");
  return estimate;
}

}  // namespace gfxstack::fit
