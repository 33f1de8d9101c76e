#include "commands/fit/pool.hpp"

#include <algorithm>

namespace gfxstack::fit {

std::vector<Load> pooled(double total, double on_each, const std::vector<Device>& devices) {
  const auto room = [&](const Device& device) { return std::max(device.bytes - on_each, 1.0); };
  double all_room = 0;
  for (const Device& device : devices) all_room += room(device);
  const double movable = std::max(total - on_each * real(devices.size()), 0.0);
  std::vector<Load> loads;
  loads.reserve(devices.size());
  for (const Device& device : devices) loads.push_back({on_each + movable * (room(device) / all_room), device.bytes});
  return loads;
}

std::size_t layers_on_cpu(const Question& question) {
  const std::size_t layers = question.model.shape.layers.size();
  return layers - std::min(layers, question.job.gpu_layers.value_or(layers));
}

}  // namespace gfxstack::fit
