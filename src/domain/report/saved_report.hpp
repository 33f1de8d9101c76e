#pragma once

#include <string>
#include <vector>

#include "domain/report/check_report.hpp"

namespace gfxstack::report {

// Whether `name` is a file that holds JSON, and so no artifact.
bool is_saved_report(const std::string& name);

struct Unreadable {
  std::string name;
  std::string error;
};

struct SavedReports {
  std::vector<CheckReport> reports;
  std::vector<Unreadable> unreadable;  // the images that `check --each` could not read
};

// Reads back the JSON of `check` or `build`, for one image or for several. What only told of that run is left out:
// the counts of its scan, and which findings its baseline had.
SavedReports read_report_file(const std::string& file);

// Reads back the findings in the JSON of `lint`.
std::vector<Finding> read_lint_report_file(const std::string& file);

// Leaves out what it says of other GPUs. It is an Error if the report was not made for all of these.
void narrow_to(const std::vector<gpu::Gpu>& gpus, CheckReport& report);

}  // namespace gfxstack::report
