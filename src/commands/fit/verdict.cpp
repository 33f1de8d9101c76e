#include "commands/fit/verdict.hpp"

#include <algorithm>

#include "commands/fit/weights.hpp"

namespace gfxstack::fit {
namespace {

double fullness(const Load& load) { return load.needed / std::max(load.usable, 1.0); }

Estimate estimate_by_engine(const Question& question) {
  if (!question.model.not_understood.empty()) return estimate_floor(question);
  if (question.job.trains()) return estimate_training(question);
  if (question.job.engine == Engine::llama_cpp) return estimate_llama_cpp(question);
  return question.job.engine == Engine::vllm ? estimate_vllm(question) : estimate_transformers(question);
}

}  // namespace

Load Trial::fullest() const { return std::ranges::max(estimate.loads, {}, fullness); }

Estimate Judge::estimate(const Selection& selection, const Job& job) const {
  const std::string conversion = conversion_of(model_, job);
  if (!weights_.contains(conversion)) weights_.emplace(conversion, weights_for(model_, job));
  Estimate estimate = estimate_by_engine({model_, weights_.at(conversion), facts_, job, selection.devices});
  if (estimate.omission.empty()) estimate.omission = missing_weights(model_, job);
  if (!estimate.refusal.empty()) estimate.flags.clear();
  return estimate;
}

Trial Judge::on(const Selection& selection, const Job& job) const {
  Trial trial{&selection, estimate(selection, job)};
  const Estimate& estimate = trial.estimate;
  const double total = estimate.terms.total();
  const Load fullest = trial.fullest();
  for (const Load& load : estimate.loads) trial.available += load.usable;
  if (job.trains()) trial.available = fullest.usable;

  // Layers that leave an APU stay in the same RAM.
  const bool shares_ram = std::ranges::any_of(selection.devices, &Device::shares_ram);
  trial.lacks_ram = (job.gpu_layers || job.cpu_experts > 0 || shares_ram) && estimate.on_cpu > 0 &&
                    machine_.spare_ram && estimate.on_cpu + (shares_ram ? total : 0) > *machine_.spare_ram;
  if (trial.lacks_ram || !estimate.refusal.empty() || fullest.needed > fullest.usable) return trial;
  if (!estimate.omission.empty())
    trial.verdict = Verdict::unknown;
  else
    trial.verdict = fullest.needed / total * estimate.high <= fullest.usable ? Verdict::fits : Verdict::tight;
  return trial;
}

Trial Judge::best(const Job& job) const {
  const auto distance = [](const Trial& trial) {
    return std::pair(!trial.estimate.refusal.empty(), fullness(trial.fullest()));
  };
  Trial best = on(machine_.allowed.front(), job);
  for (std::size_t i = 1; i < machine_.allowed.size(); ++i) {
    const Trial trial = on(machine_.allowed[i], job);
    if (trial.verdict > best.verdict || (best.verdict == Verdict::no && distance(trial) < distance(best))) best = trial;
  }
  return best;
}

std::optional<Count> Judge::largest(const Selection& selection, Job job, Count most, Count Job::* setting) const {
  Count fitting = 0;
  for (Count too_large = most + 1; too_large - fitting > 1;) {
    const Count middle = (fitting + too_large) / 2;
    job.*setting = middle;
    (on(selection, job).verdict == Verdict::fits ? fitting : too_large) = middle;
  }
  return fitting > 0 ? std::optional(fitting) : std::nullopt;
}

std::optional<Count> Judge::largest_context(const Selection& selection, const Job& job) const {
  const Count own = model_.shape.longest_context;
  return largest(selection, job, std::min(own > 0 ? std::max(own, job.context) : kLongestContext, kLongestContext),
                 &Job::context);
}

std::optional<Count> Judge::largest_batch(const Selection& selection, const Job& job) const {
  return largest(selection, job, kLargestBatch, &Job::batch);
}

}  // namespace gfxstack::fit
