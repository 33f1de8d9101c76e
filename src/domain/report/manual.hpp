#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "domain/report/finding.hpp"

namespace gfxstack::report {

enum class ExampleKind { image, recipe, host, run };

// One input that triggers a rule, and one that does not.
struct Examples {
  ExampleKind kind = ExampleKind::image;
  std::string_view bad;
  std::string_view good;
};

// What is said of a rule: by `explain`, in docs/rules.md and in SARIF.
struct ManualEntry {
  std::string_view id;
  std::string_view summary;
  std::string_view why;
  std::string_view remedy;
  std::vector<Examples> examples;
};

using Manual = std::vector<ManualEntry>;

// An entry whose id is there already adds only its examples.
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
