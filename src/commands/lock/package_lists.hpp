#pragma once

#include <algorithm>

#include "base/util/lists.hpp"
#include "commands/lock/uv.hpp"
#include "domain/python/requirement.hpp"

namespace gfxstack::lock {

inline const spec::LockedPackage* find_package(const std::vector<Resolved>& packages, const std::string& name) {
  const auto found = std::ranges::find(packages, name, [](const Resolved& each) { return each.package.name; });
  return found == packages.end() ? nullptr : &found->package;
}

inline bool any_requires(const std::vector<std::string>& lines, const std::string& name) {
  return std::ranges::any_of(lines,
                             [&](const std::string& line) { return python::Requirement::parse(line).name == name; });
}

inline std::vector<spec::LockedPackage> first_of_each(const std::vector<spec::LockedPackage>& packages) {
  std::vector<spec::LockedPackage> first;
  for (const spec::LockedPackage& package : packages)
    if (util::find_named(first, package.name) == nullptr) first.push_back(package);
  return first;
}

}  // namespace gfxstack::lock
