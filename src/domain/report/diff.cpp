#include "domain/report/diff.hpp"

#include <algorithm>
#include <set>

#include "base/util/text.hpp"
#include "domain/report/ignore.hpp"

namespace gfxstack::report {
namespace {

std::vector<PackageChange> compare_packages(const CheckReport& before, const CheckReport& after) {
  struct Versions {
    std::set<std::string> before;
    std::set<std::string> after;
  };
  std::map<std::pair<std::string, std::string>, Versions> by_name;
  // A saved report has its names as valid UTF-8.
  for (const auto& [report, side] : {std::pair(&before, &Versions::before), {&after, &Versions::after}})
    for (const PackageRow& package : report->packages)
      (by_name[{util::valid_utf8(package.name), package.manager}].*side).insert(util::valid_utf8(package.version));
  std::vector<PackageChange> changes;
  for (const auto& [id, versions] : by_name)
    if (versions.before != versions.after)
      changes.push_back({.manager = id.second,
                         .name = id.first,
                         .before = std::vector(versions.before.begin(), versions.before.end()),
                         .after = std::vector(versions.after.begin(), versions.after.end())});
  return changes;
}

}  // namespace

Diff::Diff(const CheckReport& old_report, const CheckReport& new_report)
    : before(old_report),
      after(new_report),
      gpus(compare_gpus(before, after)),
      packages(compare_packages(before, after)) {
  const KnownFindings earlier(before);
  const KnownFindings later(after);
  std::ranges::copy_if(after.findings, std::back_inserter(new_findings),
                       [&](const Finding& finding) { return !earlier.has_all_of(finding, after); });
  // A finding about GPUs that are no longer looked at is not fixed.
  const auto is_listed = [&](const std::string& id) {
    return std::ranges::any_of(after.gpus, [&](const GpuVerdict& gpu) { return gpu.gpu.target.id() == id; });
  };
  std::ranges::copy_if(before.findings, std::back_inserter(fixed_findings), [&](const Finding& finding) {
    return !later.has_part_of(finding, before) &&
           (finding.gpus.empty() || std::ranges::any_of(finding.gpus, is_listed));
  });
}

bool Diff::is_regression(Severity threshold) const {
  std::vector<Finding> of_artifact = new_findings;
  std::erase_if(of_artifact, [](const Finding& finding) { return finding.rule == kUnusedIgnore.id; });
  return std::ranges::any_of(gpus, &GpuChange::is_loss) || fails(of_artifact, threshold);
}

}  // namespace gfxstack::report
