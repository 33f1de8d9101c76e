#include "check/review.hpp"

#include <algorithm>
#include <iterator>

#include "check/manual.hpp"
#include "report/baseline.hpp"

namespace gfxstack::check {
namespace {

bool is_for_recipes(const report::Ignore& ignore, const report::Manual& rules) {
  const report::ManualEntry* rule = report::find_entry(rules, ignore.rule);
  if (rule == nullptr || rule->bad_recipe.empty() || !ignore.package.empty() || !ignore.gpus.empty()) return false;
  return ignore.path.empty() ? rule->bad.empty() : !ignore.path.starts_with('/');
}

}  // namespace

void review(const Accepted& accepted, report::CheckReport& report) {
  const auto add = [&](std::vector<report::Finding> more) {
    std::ranges::move(more, std::back_inserter(report.findings));
  };
  if (accepted.baseline) add(report::lost_coverage(*accepted.baseline, report, accepted.gpus_were_chosen));
  const report::Manual rules = manual();
  // An ignore that serves `lint` has no need to match here.
  std::vector<report::Ignore> own = accepted.ignores;
  std::erase_if(own, [&](const report::Ignore& ignore) { return is_for_recipes(ignore, rules); });
  std::vector<report::Finding> trial = report.findings;
  report::apply_ignores(accepted.ignores, rules, report::today(), report.findings);
  add(report::apply_ignores(own, rules, report::today(), trial));
  if (accepted.baseline) report::mark_known(*accepted.baseline, report);
  report::sort_worst_first(report.findings);
}

}  // namespace gfxstack::check
