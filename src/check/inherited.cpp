#include "check/inherited.hpp"

#include <algorithm>
#include <array>

namespace gfxstack::check {
namespace {

// The first costs every GPU, though it names none. The second is what the spec itself demands.
constexpr std::array<std::string_view, 2> kNeverExcused{"unreadable-file", "package-policy"};

bool is_from_base(const inventory::Inventory& inventory, const std::string& path) {
  const inventory::Node* node = inventory.tree().find(path);
  return node != nullptr && node->touched_by < inventory.artifact().base_layers;
}

}  // namespace

void excuse_inherited(const inventory::Inventory& inventory, std::vector<report::Finding>& findings) {
  for (report::Finding& finding : findings) {
    if (finding.severity != report::Severity::error || !finding.gpus.empty() || finding.paths.empty() ||
        std::ranges::count(kNeverExcused, finding.rule) > 0)
      continue;
    finding.inherited =
        std::ranges::all_of(finding.paths, [&](const std::string& path) { return is_from_base(inventory, path); });
    if (finding.inherited) finding.severity = report::Severity::warning;
  }
}

}  // namespace gfxstack::check
