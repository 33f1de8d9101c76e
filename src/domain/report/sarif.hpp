#pragma once

#include <string>
#include <vector>

#include "domain/report/manual.hpp"

namespace gfxstack::report {

struct SarifRun {
  std::string subject;  // the name of what was judged; a finding with no path is placed there
  bool has_baseline = false;
  std::string notice;  // what limits the run as a whole, if anything does
};

// A SARIF 2.1.0 log of one run. Every finding's rule must be in the manual.
util::Value to_sarif(const std::vector<Finding>& findings, const Manual& manual, const SarifRun& run);

}  // namespace gfxstack::report
