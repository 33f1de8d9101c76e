#pragma once

// The step from findings to the verdict `broken`. Every command that gives a verdict goes through it.

#include <string>

#include "domain/report/saved_report.hpp"

namespace gfxstack::check {

// Returns whether the finding stops the GPU stack from loading or using the code for that target. Most errors do,
// unless they are ignored. Neither a baseline nor `build`'s excuse for a base image changes that.
bool stops_gpu(const report::Finding& finding, const std::string& target_id);

// Sets `is_stopped` of each GPU from the findings. Call it again whenever findings have been ignored or removed.
void settle_verdicts(report::CheckReport& report);

// Reads the reports that `--format json` wrote. One from before the verdict `broken` existed gets it from its errors.
report::SavedReports load_reports(const std::string& file);
// Does the same for a file that must hold one report.
report::CheckReport load_report(const std::string& file);

// Returns a saved report as a check of its artifact for these GPUs would give it, without the findings that tell of the
// run that made it. It is an Error if it was made for other GPUs. An empty list keeps its own.
report::CheckReport in_place_of_artifact(report::CheckReport saved, const std::vector<gpu::Gpu>& gpus);

}  // namespace gfxstack::check
