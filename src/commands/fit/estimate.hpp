#pragma once

// Sizes are in bytes, as doubles: those are exact up to petabytes, and absurd settings cannot make them wrap.

#include <cstddef>

#include "commands/fit/facts.hpp"
#include "commands/fit/job.hpp"
#include "commands/fit/machine.hpp"
#include "inputs/model_files/model.hpp"

namespace gfxstack::fit {

inline constexpr double kFloatBytes = 4;
inline constexpr double kHalfBytes = 2;

inline double real(Count count) { return static_cast<double>(count); }
inline Count divided_up(Count count, Count divisor) { return (count + divisor - 1) / divisor; }

struct Terms {
  double weights = 0;
  double kv_cache = 0;
  double state = 0;  // what layers keep for each sequence, whatever its length
  double adapters = 0;
  double gradients = 0;
  double optimizer = 0;
  double activations = 0;
  double logits = 0;
  double working = 0;  // tensors that exist only for a moment, at the peak
  double context = 0;  // what HIP and the engine's libraries hold

  double total() const {
    return weights + kv_cache + state + adapters + gradients + optimizer + activations + logits + working + context;
  }
  // Adds the terms that inference has.
  void add(const Terms& more) {
    for (double Terms::* term : {&Terms::weights, &Terms::kv_cache, &Terms::state, &Terms::activations, &Terms::logits,
                                 &Terms::working, &Terms::context})
      this->*term += more.*term;
  }
};

// What one GPU has to hold, and how much of its memory the engine may use.
struct Load {
  double needed = 0;
  double usable = 0;
};

struct Estimate {
  Terms terms;              // for inference, over all GPUs; for training, on each
  std::vector<Load> loads;  // one for each GPU
  double low = 0;
  double high = 0;
  double on_cpu = 0;
  Count trainable_parameters = 0;
  std::vector<std::string> flags;  // with which the engine runs the job as it was estimated
  std::string refusal;             // why the engine would not start, whatever the memory
  std::string omission;            // what could not be estimated; the terms are then only a floor
  std::string surprise;            // why the job needs more than one might expect
};

// One job on one set of GPUs. `weights` are those of the model as the job has them.
struct Question {
  const model_files::Model& model;
  const model_files::Weights& weights;
  const Facts& facts;
  const Job& job;
  const std::vector<Device>& devices;
};

Estimate estimate_transformers(const Question& question);
Estimate estimate_llama_cpp(const Question& question);
Estimate estimate_vllm(const Question& question);
Estimate estimate_training(const Question& question);
// Counts only the weights, for an architecture that is not understood.
Estimate estimate_floor(const Question& question);

}  // namespace gfxstack::fit
