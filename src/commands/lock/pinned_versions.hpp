#pragma once

// What a lock pins, as names and versions that can be compared.

#include <string>
#include <vector>

#include "domain/report/check_report.hpp"
#include "inputs/spec/lock.hpp"

namespace gfxstack::lock {

// Returns the base, ROCm, and each package and component. A commit or a digest is part of the version.
std::vector<report::PackageRow> pinned_versions(const spec::Pins& pins);

// Returns whether the file is named like a lock, or starts as one does.
bool is_lock_file(const std::string& name);

// Returns a report whose packages are the pins and GPUs of every variant in the file, for `diff`.
report::CheckReport report_of_lock(const std::string& file);

}  // namespace gfxstack::lock
