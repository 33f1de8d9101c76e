#include "report/comparison.hpp"

#include <algorithm>

#include "util/text.hpp"

namespace gfxstack::report {

KnownFindings::KnownFindings(const CheckReport& report) {
  for (const Finding& finding : report.findings) {
    for (Key& key : keys_of(finding, report)) {
      Severity& worst = worst_.try_emplace(std::move(key), finding.severity).first->second;
      worst = std::min(worst, finding.severity);
    }
  }
}

std::vector<KnownFindings::Key> KnownFindings::keys_of(const Finding& finding, const CheckReport& from) {
  std::vector<std::string> places;
  if (!finding.package.empty()) {
    places.push_back("package " + finding.package);
  } else {
    // A lone file's path is its name on this machine, and the other report's may have any other.
    for (const std::string& path : finding.paths) places.push_back(path == from.name ? "itself" : "path " + path);
  }
  if (places.empty()) places.push_back(finding.gpus.empty() ? "message " + finding.message : "");

  std::vector<Key> keys;
  for (const std::string& place : places) {
    const std::string as_saved = util::valid_utf8(place);
    if (finding.gpus.empty()) keys.emplace_back(finding.rule, as_saved, "");
    for (const std::string& gpu : finding.gpus) keys.emplace_back(finding.rule, as_saved, gpu);
  }
  return keys;
}

bool KnownFindings::has_all_of(const Finding& finding, const CheckReport& from) const {
  return std::ranges::all_of(keys_of(finding, from), [&](const Key& key) {
    const auto found = worst_.find(key);
    return found != worst_.end() && found->second <= finding.severity;
  });
}

bool KnownFindings::has_part_of(const Finding& finding, const CheckReport& from) const {
  return std::ranges::any_of(keys_of(finding, from), [&](const Key& key) { return worst_.contains(key); });
}

std::vector<GpuChange> compare_gpus(const CheckReport& before, const CheckReport& after) {
  std::vector<GpuChange> changes;
  changes.reserve(before.gpus.size());
  for (const GpuVerdict& gpu : before.gpus) changes.push_back({.gpu = gpu.gpu, .before = gpu.verdict});
  for (const GpuVerdict& gpu : after.gpus) {
    const auto same = std::ranges::find(changes, gpu.gpu.target, [](const GpuChange& each) { return each.gpu.target; });
    (same == changes.end() ? changes.emplace_back(GpuChange{.gpu = gpu.gpu}) : *same).after = gpu.verdict;
  }
  return changes;
}

std::string_view verdict_text(const std::optional<Support>& verdict) {
  return verdict ? name_of(*verdict) : "not listed";
}

}  // namespace gfxstack::report
