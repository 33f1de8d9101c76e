#include "inputs/dockerfile/variables.hpp"

#include <algorithm>

namespace gfxstack::dockerfile {

const Variables::State& Variables::at(const std::string& name, std::size_t moment) const {
  static const State unset;
  const auto found = entries_.find(name);
  if (found == entries_.end()) return unset;
  const auto later = std::ranges::upper_bound(found->second, moment, {}, &Entry::moment);
  return later == found->second.begin() ? unset : std::prev(later)->state;
}

void Variables::set(const std::string& name, State state) {
  changes_.emplace_back(name, (*this)[name]);
  entries_[name].push_back({++now_, std::move(state)});
}

std::vector<std::string> Variables::restore(std::size_t mark) {
  std::vector<std::string> names;
  for (; changes_.size() > mark; changes_.pop_back()) {
    auto& [name, state] = changes_.back();
    entries_[name].push_back({++now_, std::move(state)});
    names.push_back(std::move(name));
  }
  return names;
}

}  // namespace gfxstack::dockerfile
