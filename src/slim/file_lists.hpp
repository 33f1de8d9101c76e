#pragma once

// The lists in which package managers keep their files' names and sums: RECORD, and dpkg's .list and .md5sums.

#include <string>
#include <unordered_map>

#include "slim/plan.hpp"

namespace gfxstack::slim {

class FileLists {
 public:
  // Finds those that name a file that the plan changes.
  FileLists(const inventory::Inventory& inventory, const Plan& plan);

  const std::unordered_map<const inventory::Stored*, const inventory::Node*>& all() const { return lists_; }
  bool need_sha256() const { return need_sha256_; }
  bool need_md5() const { return need_md5_; }

  // Call it when all other files have been written, so that the plan has their sums.
  std::string corrected(const inventory::Stored& list, std::string_view text) const;

 private:
  const inventory::Node* named_by(const inventory::Node& list, const std::string& path) const;
  std::string corrected_line(const inventory::Node& list, std::string_view line) const;

  const inventory::Inventory& inventory_;
  const Plan& plan_;
  std::unordered_map<const inventory::Stored*, const inventory::Node*> lists_;
  bool need_sha256_ = false;
  bool need_md5_ = false;
};

}  // namespace gfxstack::slim
