#include "check/review.hpp"

#include <algorithm>
#include <iterator>

#include "check/manual.hpp"
#include "report/baseline.hpp"

namespace gfxstack::check {

void review(const Accepted& accepted, report::CheckReport& report) {
  const auto add = [&](std::vector<report::Finding> more) {
    std::ranges::move(more, std::back_inserter(report.findings));
  };
  if (accepted.baseline) add(report::lost_coverage(*accepted.baseline, report, accepted.gpus_were_chosen));
  const auto today = std::chrono::floor<std::chrono::days>(std::chrono::system_clock::now());
  add(report::apply_ignores(accepted.ignores, manual(), today, report.findings));
  if (accepted.baseline) report::mark_known(*accepted.baseline, report);
  report::sort_worst_first(report.findings);
}

}  // namespace gfxstack::check
