#pragma once

#include <map>

#include "commands/fit/estimate.hpp"

namespace gfxstack::fit {

// These go from worst to best. The verdict is `unknown` where only a floor could be estimated, and that fits. It is
// `tight` where the estimate fits and the top of its range does not.
enum class Verdict { no, unknown, tight, fits };

// One job on one selection of GPUs.
struct Trial {
  const Selection* selection = nullptr;
  Estimate estimate;
  double available = 0;  // for inference, over all GPUs; for training, on the smallest
  bool lacks_ram = false;
  Verdict verdict = Verdict::no;

  // Returns the load of the GPU that has the least to spare.
  Load fullest() const;
};

class Judge {
 public:
  // All three must outlive it and its trials.
  Judge(const model_files::Model& model, const Machine& machine, const Facts& facts)
      : model_(model), machine_(machine), facts_(facts) {}

  const model_files::Model& model() const { return model_; }
  const Machine& machine() const { return machine_; }

  Trial on(const Selection& selection, const Job& job) const;
  // Takes the first of the allowed selections that has the best verdict. If none fits, it takes the closest.
  Trial best(const Job& job) const;

  // These return the largest value with which the verdict is `fits`, if there is one.
  std::optional<Count> largest_context(const Selection& selection, const Job& job) const;
  std::optional<Count> largest_batch(const Selection& selection, const Job& job) const;

 private:
  Estimate estimate(const Selection& selection, const Job& job) const;
  std::optional<Count> largest(const Selection& selection, Job job, Count most, Count Job::* setting) const;

  const model_files::Model& model_;
  const Machine& machine_;
  const Facts& facts_;
  mutable std::map<std::string, model_files::Weights> weights_;  // by the type to which they are converted
};

}  // namespace gfxstack::fit
