// The cache and the compute buffer are laid out as llama.cpp lays them out.

#include <algorithm>
#include <cmath>

#include "base/util/cursor.hpp"
#include "commands/fit/estimate.hpp"
#include "commands/fit/weights.hpp"
#include "inputs/model_files/number_type.hpp"

namespace gfxstack::fit {
namespace {

using model_files::Model;
using model_files::Shape;

constexpr double kContextBytes = 512.0 * util::kMiB;
constexpr double kAllocatorSlack = 0.05;
constexpr Count kCellPadding = 256;
constexpr double kFloatBytes = 4;

Count padded(Count cells) { return (cells + kCellPadding - 1) / kCellPadding * kCellPadding; }

Count cells_per_sequence(const Model& model, const model_files::Layer& layer, const Job& job) {
  if (!model.is_gguf) return layer.slides ? std::min(job.context, model.shape.window) : job.context;
  return padded(layer.slides ? std::min(job.context, model.shape.window + job.micro_batch) : job.context);
}

double cache_bytes(const Model& model, const model_files::Layer& layer, const Job& job) {
  const Shape& shape = model.shape;
  const Count values = shape.latent.rank > 0 ? shape.latent.rank + shape.latent.rotary_size
                                             : shape.kv_heads * (shape.key_size + shape.value_size);
  return real(cells_per_sequence(model, layer, job) * job.batch) * real(values) *
         model_files::number_type(job.kv_type).bytes_each();
}

// What one layer needs for each token of a micro-batch: its widest step, and the mask in 32 and in 16 bits.
double layer_work(const Shape& shape, const Job& job) {
  const double feed_forward = 3 * real(std::max(shape.width, shape.experts.used * shape.experts.width));
  const double scores = job.eager_attention ? real(shape.heads * job.context) : 0;
  return kFloatBytes * (std::max(feed_forward, scores) + 3 * real(shape.hidden)) + 6 * real(job.context);
}

}  // namespace

Estimate estimate_inference(const Model& model, const Job& job, std::size_t gpus) {
  const Shape& shape = model.shape;
  const model_files::Weights weights =
      job.weight_type.empty() ? stored_weights(model) : converted_weights(model, job.weight_type);
  Estimate estimate;
  Terms& terms = estimate.terms;
  const std::size_t on_cpu = shape.layers.size() - std::min(shape.layers.size(), job.gpu_layers.value_or(~Count{0}));
  for (std::size_t i = 0; i < shape.layers.size(); ++i) {
    (i < on_cpu ? estimate.on_cpu : terms.weights) += weights.layers[i];
    (i < on_cpu ? estimate.on_cpu : terms.kv_cache) += cache_bytes(model, shape.layers[i], job);
  }
  (on_cpu == shape.layers.size() ? estimate.on_cpu : terms.weights) += weights.outside_layers;
  terms.weights = std::round(terms.weights);

  // The logits take the place of the layers' work, in one buffer.
  const double tokens = real(std::min(job.micro_batch, job.context * job.batch));
  const double logits = tokens * real(shape.vocabulary) * kFloatBytes;
  const double rest = std::max(tokens * layer_work(shape, job) - logits, tokens * real(shape.hidden) * kFloatBytes);
  terms.logits = logits * real(gpus);
  terms.activations = rest * real(gpus);
  terms.context = kContextBytes * real(gpus);
  estimate.on_each_gpu = logits + rest + kContextBytes;
  estimate.low = terms.total() - terms.context / 2 - terms.logits;
  estimate.high = terms.total() * (1 + kAllocatorSlack);
  return estimate;
}

}  // namespace gfxstack::fit
