#pragma once

// The files that describe others, and so must change with them: RECORD, dpkg's .list and .md5sums, conda's records, and
// the guard's list of GPUs.

#include <string>
#include <unordered_map>

#include "commands/slim/plan.hpp"

namespace gfxstack::slim {

class FileLists {
 public:
  // Finds those that name a file that the plan changes.
  FileLists(const inventory::Inventory& inventory, const Plan& plan);

  const std::unordered_map<const inventory::Stored*, const inventory::Node*>& all() const { return lists_; }
  Sums::Needs needs_of(const inventory::Stored* file) const;

  // Call it when all other files have been written, so that the plan has their sums.
  std::string corrected(const inventory::Stored& list, std::string_view text) const;

 private:
  const inventory::Node* named_by(const inventory::Node& list, const std::string& path) const;
  std::string corrected_line(const inventory::Node& list, std::string_view line) const;

  std::string corrected_conda_record(const inventory::Node& list, std::string_view text) const;

  const inventory::Inventory& inventory_;
  const Plan& plan_;
  std::unordered_map<const inventory::Stored*, const inventory::Node*> lists_;
  std::unordered_map<const inventory::Stored*, Sums::Needs> needs_;
};

}  // namespace gfxstack::slim
