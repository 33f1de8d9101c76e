#pragma once

#include <vector>

#include "domain/report/check_report.hpp"
#include "domain/report/manual.hpp"

namespace gfxstack::report {

extern const ManualEntry kLostCoverage;

// An error for each GPU that the baseline served better. A GPU that the report does not list is lost too, unless the
// user chose the GPUs.
std::vector<Finding> lost_coverage(const CheckReport& baseline, const CheckReport& report, bool gpus_were_chosen);

// Marks the report's findings that the baseline has already.
void mark_known(CheckReport baseline, CheckReport& report);

}  // namespace gfxstack::report
