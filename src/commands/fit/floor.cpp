#include <algorithm>
#include <cmath>

#include "commands/fit/pool.hpp"

namespace gfxstack::fit {

Estimate estimate_floor(const Question& question) {
  const auto& [model, weights, facts, job, devices] = question;
  Estimate estimate;
  const std::size_t on_cpu = layers_on_cpu(question);
  for (std::size_t i = 0; i < weights.layers.size(); ++i) {
    if (i < on_cpu) estimate.on_cpu += weights.layers[i];
    if (i >= on_cpu && i < job.cpu_experts) estimate.on_cpu += weights.experts[i];
  }
  if (job.engine == Engine::llama_cpp) estimate.on_cpu += weights.lookups + (weights.head > 0 ? weights.embeddings : 0);
  if (job.gpu_layers == 0) estimate.on_cpu = weights.total();
  const double shards = job.trains() && job.sharding ? real(devices.size()) : 1;
  const double total = std::round((weights.total() - estimate.on_cpu) / shards);
  estimate.low = estimate.high = estimate.terms.weights = total;
  estimate.loads = pooled(job.trains() ? total * real(devices.size()) : total, job.trains() ? total : 0, devices);
  estimate.omission = model.not_understood;
  return estimate;
}

}  // namespace gfxstack::fit
