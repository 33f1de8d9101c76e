#pragma once

#include <string>
#include <vector>

#include "domain/report/check_report.hpp"

namespace gfxstack::report {

// Whether `name` is a file that holds JSON, and so no artifact.
bool is_saved_report(const std::string& name);

// Reads back what comparisons need of `check --format json`: the artifact, GPUs, findings, packages and total sizes.
CheckReport read_report_file(const std::string& file);

// Leaves out what it says of other GPUs. It is an Error if the report was not made for all of these.
void narrow_to(const std::vector<gpu::Gpu>& gpus, CheckReport& report);

}  // namespace gfxstack::report
