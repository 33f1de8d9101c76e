#pragma once

#include "domain/report/manual.hpp"

namespace gfxstack::check {

// Every id that a finding can have: the rules, and what ignores and baselines report.
report::Manual manual();

// Only `build` finds these: by running the image, and by comparing it with the lock.
extern const report::ManualEntry kFailedTest;
extern const report::ManualEntry kUnexpectedWheel;

}  // namespace gfxstack::check
