#pragma once

#include "report/manual.hpp"

namespace gfxstack::check {

// Every id that a finding can have: the rules, and what ignores and baselines report.
report::Manual manual();

}  // namespace gfxstack::check
