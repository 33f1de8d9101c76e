#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/command.hpp"
#include "report/check_report.hpp"

namespace gfxstack::cli {

// --format, --verbose and --fail-on, for every command that ends with a check.
std::vector<Option> report_options();

// Whether the report passes under --fail-on.
bool passes(const report::CheckReport& report, const Arguments& arguments);

// Prints the report as the options say, or writes it to `file`, and returns the exit status.
int print_report(const report::CheckReport& report, const Arguments& arguments,
                 const std::optional<std::string>& file = std::nullopt);

}  // namespace gfxstack::cli
