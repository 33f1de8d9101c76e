#include "commands/check/verdict.hpp"

#include <algorithm>

#include "base/util/lists.hpp"
#include "commands/check/rule.hpp"
#include "domain/report/baseline.hpp"
#include "domain/report/ignore.hpp"

namespace gfxstack::check {

bool stops_gpu(const report::Finding& finding, const std::string& target_id) {
  if ((finding.severity != Severity::error && !finding.inherited) || finding.ignored_because) return false;

  return properties_of(finding).effect == Effect::stops_gpu &&
         (finding.gpus.empty() || util::has(finding.gpus, target_id));
}

void settle_verdicts(report::CheckReport& report) {
  for (report::GpuVerdict& gpu : report.gpus) {
    const std::string target_id = gpu.gpu.target.id();
    gpu.is_stopped =
        std::ranges::any_of(report.findings, [&](const Finding& finding) { return stops_gpu(finding, target_id); });
  }
}

report::SavedReports load_reports(const std::string& file) {
  report::SavedReports saved = report::read_report_file(file);
  for (report::CheckReport& report : saved.reports) settle_verdicts(report);
  return saved;
}

report::CheckReport load_report(const std::string& file) {
  report::SavedReports saved = load_reports(file);
  if (saved.reports.size() != 1 || !saved.unreadable.empty())
    throw util::Error(file + " does not hold the report of exactly one image",
                      "`gfxstack check --each` reads such a file");
  return std::move(saved.reports[0]);
}

report::CheckReport in_place_of_artifact(report::CheckReport saved, const std::vector<gpu::Gpu>& gpus) {
  std::erase_if(saved.findings, [](const report::Finding& finding) {
    return finding.rule == report::kLostCoverage.id || finding.rule == report::kUnusedIgnore.id;
  });
  try {
    if (!gpus.empty()) report::narrow_to(gpus, saved);
  } catch (const util::Error& error) {
    throw error.within("the report of " + saved.name);
  }
  return saved;
}

}  // namespace gfxstack::check
