#include "commands/fit/layer_split.hpp"

#include <algorithm>
#include <numeric>

namespace gfxstack::fit {

std::vector<std::size_t> balanced_split(const std::vector<double>& items, const std::vector<double>& rooms) {
  constexpr int kHalvings = 40;
  std::vector<std::size_t> counts(rooms.size());
  // Fills each bin up to that share of its room, and says whether all items found a place.
  const auto deal = [&](double share) {
    std::size_t next = 0;
    for (std::size_t bin = 0; bin < rooms.size(); ++bin) {
      const std::size_t first = next;
      for (double left = share * std::max(rooms[bin], 1.0); next < items.size() && items[next] <= left; ++next)
        left -= items[next];
      counts[bin] = next - first;
    }
    return next == items.size();
  };
  double too_little = 0;
  double enough = 2 * std::accumulate(items.begin(), items.end(), 1.0) / std::max(std::ranges::max(rooms), 1.0);
  for (int i = 0; i < kHalvings; ++i) {
    const double middle = (too_little + enough) / 2;
    (deal(middle) ? enough : too_little) = middle;
  }
  deal(enough);
  return counts;
}

}  // namespace gfxstack::fit
