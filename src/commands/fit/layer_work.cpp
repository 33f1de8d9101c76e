// The factors are those that reproduce the compute buffers which llama.cpp logs.

#include "commands/fit/layer_work.hpp"

#include <algorithm>

namespace gfxstack::fit {

LayerWork layer_work(const model_files::Shape& shape, const model_files::Layer& layer, Count divisor) {
  const auto share = [&](Count values) { return real(values) / real(divisor); };
  LayerWork work{.feed_forward = 3 * share(layer.width)};
  if (layer.attention) work.mixing = 2 * share(layer.attention->heads * layer.attention->key_size);
  if (layer.recurrence) work.mixing = 4 * share(layer.recurrence->channels());
  if (const model_files::Experts& experts = shape.experts; layer.has_experts) {
    // Each chosen expert either computes its gate, or has its output weighted.
    const double output = real(experts.latent > 0 ? experts.latent : shape.hidden);
    const double each = std::max(3 * share(experts.width), share(experts.width) + 2 * output);
    work.feed_forward = std::max(work.feed_forward, real(experts.used) * each);
  }
  return work;
}

double residual_values(const model_files::Shape& shape) {
  return real(shape.hidden * (3 + std::max<Count>(shape.streams, 1)));
}

double score_values(const model_files::Layer& layer, const Job& job) {
  return job.eager_attention && layer.attention ? real(layer.attention->heads * job.context) : 0;
}

}  // namespace gfxstack::fit
