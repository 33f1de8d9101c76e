#pragma once

#include <algorithm>

#include "system/loader.hpp"
#include "system/python.hpp"

namespace gfxstack::system {

// An artifact as a running container would see it.
struct System {
  System(const inventory::Inventory& taken, const std::map<std::string, std::string>& given_variables)
      : inventory(taken),
        variables(taken.artifact().config.environment, given_variables),
        loader(taken.tree(), variables),
        environments(find_environments(taken, variables)) {}
  System(const System&) = delete;
  System& operator=(const System&) = delete;

  // The first that imports from where the file lies, or null.
  const Environment* environment_of(const Node& file) const {
    const auto found = std::ranges::find_if(environments, [&](const Environment& each) { return each.holds(file); });
    return found == environments.end() ? nullptr : &*found;
  }

  const inventory::Inventory& inventory;
  Variables variables;
  Loader loader;
  std::vector<Environment> environments;
};

}  // namespace gfxstack::system
