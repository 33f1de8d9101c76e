#include "inputs/host/pick.hpp"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "base/util/text.hpp"

namespace gfxstack::host {
namespace {

using Picked = std::vector<const Gpu*>;

// The first `count` of the first group to reach that size. With `gpus` best first, its worst member is the best.
template <class Key>
Picked first_full_group(const Picked& gpus, std::size_t count, Key key_of) {
  std::map<std::string, Picked> groups;
  for (const Gpu* gpu : gpus) {
    const std::string key = key_of(*gpu);
    if (key.empty() || gpu->integrated) continue;
    groups[key].push_back(gpu);
    if (groups[key].size() == count) return groups[key];
  }
  return {};
}

// What HIP's own mask chooses among.
Picked offered_to_hip(const Host& host) {
  Picked gpus;
  for (const Gpu& gpu : host.gpus)
    if (gpu.rocr_index) gpus.push_back(&gpu);
  if (!host.masks.empty() && host.masks.front().variable == kRocrMask) {
    const Picked accessible = std::exchange(gpus, {});
    for (const std::size_t position : host.masks.front().selected) gpus.push_back(accessible[position]);
  }
  std::erase_if(gpus, [](const Gpu* gpu) { return gpu->hidden == Hidden::unknown_target; });
  return gpus;
}

}  // namespace

std::vector<const Gpu*> gpus_with_free(const Host& host, std::uint64_t min_free_bytes) {
  Picked gpus = host.visible();
  std::erase_if(gpus, [&](const Gpu* gpu) { return gpu->free_bytes.value_or(0) < min_free_bytes; });
  return gpus;
}

std::vector<const Gpu*> pick(const Host& host, std::size_t count, std::uint64_t min_free_bytes) {
  Picked gpus = gpus_with_free(host, min_free_bytes);
  if (gpus.size() < count) return {};
  std::ranges::sort(gpus, {}, [](const Gpu* gpu) {
    return std::tuple(gpu->integrated, ~gpu->free_bytes.value_or(0), gpu->hip_index);
  });
  Picked chosen;
  if (count > 1)
    chosen =
        first_full_group(gpus, count, [](const Gpu& gpu) { return gpu.hive_id ? std::to_string(*gpu.hive_id) : ""; });
  if (count > 1 && chosen.empty())
    chosen = first_full_group(gpus, count, [](const Gpu& gpu) { return gpu.target.processor; });
  if (chosen.empty()) chosen.assign(gpus.begin(), gpus.begin() + static_cast<std::ptrdiff_t>(count));
  std::ranges::sort(chosen, {}, &Gpu::hip_index);
  return chosen;
}

std::string hip_mask_for(const Host& host, const std::vector<const Gpu*>& gpus) {
  const Picked offered = offered_to_hip(host);
  std::vector<std::string> positions;
  positions.reserve(gpus.size());
  for (const Gpu* gpu : gpus) positions.push_back(std::to_string(std::ranges::find(offered, gpu) - offered.begin()));
  return util::join(positions, ",");
}

}  // namespace gfxstack::host
