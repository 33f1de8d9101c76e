#include "commands/check/review.hpp"

#include <algorithm>

#include "base/util/lists.hpp"
#include "commands/check/manual.hpp"
#include "commands/check/rule.hpp"
#include "commands/check/verdict.hpp"
#include "commands/lint/lint.hpp"
#include "domain/report/baseline.hpp"

namespace gfxstack::check {
namespace {

bool is_for_recipes(const report::Ignore& ignore) {
  if (!lint::has_rule(ignore.rule) || !ignore.package.empty() || !ignore.gpus.empty()) return false;
  return ignore.path.empty() ? rules().find(ignore.rule) == nullptr : !ignore.path.starts_with('/');
}

}  // namespace

void review(const Accepted& accepted, report::CheckReport& report) {
  const report::Manual entries = manual();
  const auto apply = [&](const std::vector<report::Ignore>& ignores, std::vector<report::Finding>& findings) {
    return report::apply_ignores(ignores, entries, report::today(), findings);
  };
  // Lost coverage depends on the verdicts, which depend on the ignores, and it can be ignored itself.
  apply(accepted.ignores, report.findings);
  settle_verdicts(report);
  if (accepted.baseline) {
    std::vector<report::Finding> lost = report::lost_coverage(*accepted.baseline, report, accepted.gpus_were_chosen);
    apply(accepted.ignores, lost);
    util::append(report.findings, lost);
  }
  // An ignore that serves `lint` does not have to match anything here.
  std::vector<report::Ignore> own = accepted.ignores;
  std::erase_if(own, is_for_recipes);
  std::vector<report::Finding> trial = report.findings;
  util::append(report.findings, apply(own, trial));
  if (accepted.baseline) report::mark_known(*accepted.baseline, report);
  report::sort_worst_first(report.findings);
}

}  // namespace gfxstack::check
