#pragma once

#include "report/manual.hpp"

namespace gfxstack::check {

// Every id that a finding can have: the rules, and what ignores and baselines report.
report::Manual manual();

// `build` finds this by running the image, which no rule does.
extern const report::ManualEntry kFailedTest;

}  // namespace gfxstack::check
