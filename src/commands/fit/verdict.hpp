#pragma once

#include "commands/fit/estimate.hpp"
#include "commands/fit/machine.hpp"

namespace gfxstack::fit {

// From worst to best. It is tight where the estimate fits and the top of its range does not.
enum class Verdict { no, tight, fits };

// One job on one selection of GPUs.
struct Trial {
  const Selection* selection = nullptr;
  Estimate estimate;
  double available = 0;  // for inference, over all GPUs; for training, on the smallest
  bool lacks_ram = false;
  Verdict verdict = Verdict::no;

  // Bytes on each device. Inference spreads the layers by the room that each has.
  std::vector<double> placement() const;
};

class Judge {
 public:
  // Both must outlive it and its trials.
  Judge(const model_files::Model& model, const Machine& machine) : model_(model), machine_(machine) {}

  const model_files::Model& model() const { return model_; }
  const Machine& machine() const { return machine_; }

  Trial on(const Selection& selection, const Job& job) const;
  // On the first of the allowed selections that has the best verdict; if that is no, on the one that comes closest.
  Trial best(const Job& job) const;

  // These return the largest value with which the verdict is `fits`, if there is one.
  std::optional<Count> largest_context(const Selection& selection, const Job& job) const;
  std::optional<Count> largest_batch(const Selection& selection, const Job& job) const;

 private:
  std::optional<Count> largest(const Selection& selection, Job job, Count most, Count Job::* setting) const;

  const model_files::Model& model_;
  const Machine& machine_;
};

}  // namespace gfxstack::fit
