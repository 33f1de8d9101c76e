#include <algorithm>
#include <cmath>

#include "commands/fit/saved_tensors.hpp"

namespace gfxstack::fit {
namespace {

using model_files::Shape;

constexpr double kTrainingAllocatorSlack = 0.1;
constexpr double kTokensInChunk = 1024;

Count adapter_parameters(const Shape& shape, const Job& job, const SavedTensors& saved) {
  Count sum = 0;
  for (const model_files::Layer& layer : shape.layers)
    for (const model_files::Matrix& matrix : matrices_of(shape, layer))
      if (saved.has_adapter(matrix)) sum += matrix.copies * job.rank * (matrix.inputs + matrix.outputs);
  return sum;
}

// Two moments, in the type of what they update: the weight, or its float32 master copy.
double optimizer_bytes(const Job& job, double value_bytes) {
  const double master = job.precision == "mixed" ? 4 : 0;
  constexpr double kQuantised = 1 + 4.0 / 256;
  return master + 2 * (job.optimizer == "adamw8bit" ? kQuantised : std::max(master, value_bytes));
}

// Two more float32 copies of the logits.
double loss_backward_bytes(const Shape& shape) { return 8 * real(shape.vocabulary); }

// Returns the size of the gradients in the widest step of any layer.
double layer_backward_bytes(const Shape& shape, const Job& job, double value_bytes) {
  double most = 2 * value_bytes * real(shape.experts.used * shape.experts.width);
  for (const model_files::Layer& layer : shape.layers) {
    most = std::max(most, 2 * value_bytes * real(layer.width));
    if (job.eager_attention && layer.attention) most = std::max(most, 8 * real(layer.attention->heads * job.context));
  }
  return most;
}

bool saves_unknown_tensors(const model_files::Layer& layer) {
  return layer.recurrence ||
         (layer.attention && (layer.attention->indexer.size > 0 || layer.attention->compression > 0));
}

// With checkpointing only each layer's input is kept, and one layer at a time is computed again. The backward pass
// peaks in the loss, before any has been, or in a layer, when the logits have gone.
void add_passing_terms(const Shape& shape, const Job& job, const SavedTensors& saved, Terms& terms) {
  const double tokens = real(job.batch * job.context);
  const double loss_tokens = job.chunked_loss ? std::min(tokens, kTokensInChunk) : tokens;
  double kept = saved.after_layers();
  double recomputed = 0;
  for (const model_files::Layer& layer : shape.layers) {
    kept += job.checkpointing ? real(shape.hidden) * saved.value_bytes() : saved.of_layer(layer);
    if (job.checkpointing) recomputed = std::max(recomputed, saved.of_layer(layer));
  }
  terms.activations = tokens * (kept + recomputed);
  terms.logits = loss_tokens * saved.of_loss();
  terms.working = std::max({loss_tokens * loss_backward_bytes(shape) - tokens * recomputed,
                            tokens * layer_backward_bytes(shape, job, saved.value_bytes()) - terms.logits, 0.0});
}

// FSDP gathers what lies outside the layers, the layer at work and the next. DDP copies the gradients into buckets.
void spread(const model_files::Weights& weights, const Job& job, std::size_t gpus, Terms& terms) {
  if (!job.sharding) {
    terms.working += terms.gradients;
    return;
  }
  for (double* term : {&terms.weights, &terms.adapters, &terms.gradients, &terms.optimizer}) *term /= real(gpus);
  const double layer = std::ranges::max(weights.layers);
  terms.working += weights.outside_layers() + 2 * layer + (job.mode == Mode::full ? layer : 0);
}

}  // namespace

Estimate estimate_training(const Question& question) {
  const auto& [model, weights, facts, job, devices] = question;
  const Shape& shape = model.shape;
  const SavedTensors saved(shape, job);
  const double value_bytes = saved.value_bytes();

  Estimate estimate;
  estimate.trainable_parameters = job.mode == Mode::full ? model.parameters : adapter_parameters(shape, job, saved);
  const double trainable = real(estimate.trainable_parameters);
  Terms& terms = estimate.terms = {.weights = weights.total(),
                                   .adapters = job.mode == Mode::full ? 0 : trainable * value_bytes,
                                   .gradients = trainable * value_bytes,
                                   .optimizer = trainable * optimizer_bytes(job, value_bytes),
                                   .context = facts.hip_bytes + facts.training_bytes};
  add_passing_terms(shape, job, saved, terms);
  // Unless gradients are accumulated over steps, they appear only as these go.
  const double passing = terms.activations + terms.logits + terms.working;
  if (devices.size() > 1) spread(weights, job, devices.size(), terms);
  for (double* term : {&terms.weights, &terms.adapters, &terms.gradients, &terms.optimizer, &terms.working})
    *term = std::round(*term);
  for (const Device& device : devices) estimate.loads.push_back({terms.total(), device.bytes});
  if (std::ranges::any_of(shape.layers, saves_unknown_tensors))
    estimate.omission =
        "the activations that linear, state-space and sparse attention layers save in training are not known";
  estimate.low = terms.total() - terms.context / 2 - std::min(terms.gradients, passing);
  estimate.high = terms.total() * (1 + kTrainingAllocatorSlack);
  return estimate;
}

}  // namespace gfxstack::fit
