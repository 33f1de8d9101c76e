#include "commands/check/verdict.hpp"

#include <algorithm>

#include "base/util/lists.hpp"
#include "commands/check/rule.hpp"
#include "domain/report/saved_report.hpp"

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

report::CheckReport load_report(const std::string& file) {
  report::CheckReport report = report::read_report_file(file);
  settle_verdicts(report);
  return report;
}

}  // namespace gfxstack::check
