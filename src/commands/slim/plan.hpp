#pragma once

// What is to become of each file, decided from the inventory alone.

#include <unordered_map>

#include "commands/slim/result.hpp"
#include "commands/slim/sums.hpp"
#include "commands/slim/wanted.hpp"

namespace gfxstack::slim {

struct Change {
  Kind kind = Kind::dead;   // all but `bundles` drop the file
  std::uint64_t bytes = 0;  // saved; for bundles an estimate until the file is written
  std::string path;         // set for bundles
  Sums sums;                // as written
};

struct Plan {
  Plan(const check::Subject& input, Depth depth);

  // Whether that name is gone from the result, although it was to be seen in the input.
  bool drops(const inventory::Node& node) const;
  const Change* change_of(const inventory::Node& node) const;
  std::vector<Saving> savings() const;
  std::vector<Dropped> dropped() const;

  const check::Subject& subject;

  Wanted wanted;
  std::unordered_map<const inventory::Stored*, Change> changes;
  std::unordered_map<const inventory::Node*, Kind> dropped_others;  // links and folders
  std::vector<Unchanged> unchanged;
};

bool is_in_tree(const inventory::Node& node);

}  // namespace gfxstack::slim
