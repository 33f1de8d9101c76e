#pragma once

// Sizes are in bytes, as doubles: those are exact up to petabytes, and absurd settings cannot make them wrap.

#include <cstddef>

#include "commands/fit/job.hpp"
#include "inputs/model_files/model.hpp"

namespace gfxstack::fit {

inline double real(Count count) { return static_cast<double>(count); }

struct Terms {
  double weights = 0;
  double kv_cache = 0;
  double adapters = 0;
  double gradients = 0;
  double optimizer = 0;
  double activations = 0;
  double logits = 0;
  double working = 0;  // tensors that exist only for a moment, at the peak
  double context = 0;  // HIP's and its libraries' own

  double total() const {
    return weights + kv_cache + adapters + gradients + optimizer + activations + logits + working + context;
  }
};

struct Estimate {
  Terms terms;  // for inference, over all GPUs; for training, on each
  double low = 0;
  double high = 0;
  double on_each_gpu = 0;  // the part that cannot be moved to another
  double on_cpu = 0;
  Count trainable_parameters = 0;
};

Estimate estimate_inference(const model_files::Model& model, const Job& job, std::size_t gpus);
Estimate estimate_training(const model_files::Model& model, const Job& job, std::size_t gpus);

}  // namespace gfxstack::fit
