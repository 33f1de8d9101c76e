#pragma once

// The step from findings to the verdict `broken`. Every command that gives a verdict goes through it.

#include <string>

#include "domain/report/check_report.hpp"

namespace gfxstack::check {

// Returns whether the finding stops the GPU stack from loading or using the code for that target. Most errors do,
// unless they are ignored. Neither a baseline nor `build`'s excuse for a base image changes that.
bool stops_gpu(const report::Finding& finding, const std::string& target_id);

// Sets `is_stopped` of each GPU from the findings. Call it again whenever findings have been ignored or removed.
void settle_verdicts(report::CheckReport& report);

// Reads a report that `check --format json` wrote. One from before the verdict `broken` existed gets it from its
// errors.
report::CheckReport load_report(const std::string& file);

}  // namespace gfxstack::check
