#pragma once

// What is said of a rule: by `explain`, in docs/rules.md and in SARIF.

#include <string>
#include <string_view>
#include <vector>

#include "domain/report/finding.hpp"

namespace gfxstack::report {

struct ManualEntry {
  std::string_view id;
  std::string_view summary;
  std::string_view why;
  std::string_view remedy;
  std::string_view bad;  // both examples are empty for a rule that judges no artifact
  std::string_view good;
  std::string_view bad_recipe;  // and these for one that judges no recipe
  std::string_view good_recipe;
};

using Manual = std::vector<ManualEntry>;

// An entry whose id is there already adds only its recipes.
void merge(Manual& manual, const Manual& more);

const ManualEntry* find_entry(const Manual& manual, std::string_view id);
// "did you mean ID?", or empty if none is close.
std::string suggest_rule(const Manual& manual, std::string_view id);

std::string to_text(const ManualEntry& entry, const TextStyle& style);
std::string to_markdown(const ManualEntry& entry);
util::Value to_value(const ManualEntry& entry);

// One line for each rule.
std::string index_text(const Manual& manual, const TextStyle& style);
// The whole of docs/rules.md.
std::string to_markdown(const Manual& manual);

}  // namespace gfxstack::report
