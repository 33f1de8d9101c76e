#include "commands/fit/verdict.hpp"

#include <algorithm>

namespace gfxstack::fit {

std::vector<double> Trial::placement() const {
  const double each = estimate.on_each_gpu;
  const auto room = [&](const Device& device) { return std::max(device.bytes - each, 1.0); };
  double all_room = 0;
  for (const Device& device : selection->devices) all_room += room(device);
  const double movable = std::max(estimate.terms.total() - each * real(selection->devices.size()), 0.0);
  std::vector<double> bytes;
  bytes.reserve(selection->devices.size());
  for (const Device& device : selection->devices) bytes.push_back(each + movable * room(device) / all_room);
  return bytes;
}

Trial Judge::on(const Selection& selection, const Job& job) const {
  const std::vector<Device>& devices = selection.devices;
  Trial trial{&selection, (job.trains() ? estimate_training : estimate_inference)(model_, job, devices.size())};
  const Estimate& estimate = trial.estimate;
  const double smallest = std::ranges::min(devices, {}, &Device::bytes).bytes;
  for (const Device& device : devices) trial.available += device.bytes;
  if (job.trains()) trial.available = smallest;

  // Layers that leave an APU stay in the same RAM.
  const bool shares_ram = std::ranges::any_of(devices, &Device::shares_ram);
  trial.lacks_ram = estimate.on_cpu > 0 && machine_.spare_ram &&
                    estimate.on_cpu + (shares_ram ? estimate.terms.total() : 0) > *machine_.spare_ram;
  if (!trial.lacks_ram && estimate.terms.total() <= trial.available && estimate.on_each_gpu <= smallest)
    trial.verdict = estimate.high <= trial.available ? Verdict::fits : Verdict::tight;
  return trial;
}

Trial Judge::best(const Job& job) const {
  const auto closeness = [](const Trial& trial) { return trial.available / trial.estimate.terms.total(); };
  Trial best = on(machine_.allowed.front(), job);
  for (const Selection& selection : machine_.allowed) {
    const Trial trial = on(selection, job);
    if (trial.verdict > best.verdict || (best.verdict == Verdict::no && closeness(trial) > closeness(best)))
      best = trial;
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
