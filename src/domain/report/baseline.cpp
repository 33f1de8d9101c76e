#include "domain/report/baseline.hpp"

#include <fmt/core.h>

#include "domain/report/comparison.hpp"

namespace gfxstack::report {

const ManualEntry kLostCoverage{
    .id = "lost-coverage",
    .summary = "a GPU is less well supported than in the baseline",
    .why =
        "Whoever ran the earlier artifact on that GPU will expect this one to run too. Unless that GPU is requested, "
        "no other finding reports that its code is gone.",
    .remedy = "bring the GPU's code back, or save a new baseline if it was dropped on purpose",
};

std::vector<Finding> lost_coverage(const CheckReport& baseline, const CheckReport& report, bool gpus_were_chosen) {
  std::vector<Finding> findings;
  for (const GpuChange& change : compare_gpus(baseline, report)) {
    if (!change.is_loss() || (gpus_were_chosen && !change.after)) continue;
    const std::string_view absent = report.gpus_were_asked ? "not among the image's GPUs" : "without any code";
    findings.push_back({.rule = std::string(kLostCoverage.id),
                        .message = fmt::format("{} was {} in the baseline, and is {} now", change.gpu.label(),
                                               name_of(*change.before), change.after ? name_of(*change.after) : absent),
                        .help = std::string(kLostCoverage.remedy),
                        .gpus = {change.gpu.target.id()}});
  }
  return findings;
}

void mark_known(CheckReport baseline, CheckReport& report) {
  // What was ignored must come back when its ignore ends, and an earlier loss excuses no further one.
  std::erase_if(baseline.findings,
                [](const Finding& finding) { return finding.ignored_because || finding.rule == kLostCoverage.id; });
  const KnownFindings known(baseline);
  for (Finding& finding : report.findings) finding.in_baseline = known.has_all_of(finding, report);
}

}  // namespace gfxstack::report
