#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/command.hpp"
#include "domain/report/check_report.hpp"

namespace gfxstack::cli {

Option ignore_option();
// --format, --verbose, --fail-on and --ignore, for every command that has findings.
std::vector<Option> finding_options(std::vector<std::string> formats);
// Those and --baseline, for every command that ends with a check.
std::vector<Option> report_options();

report::Severity failing_severity(const Arguments& arguments);

Option report_file_option();
// Throws if writing `file` would replace one of the inputs, or a file inside one that is a folder.
void require_no_input(const std::string& file, const std::vector<std::string>& inputs);
// Returns the file of --output, unless the report is to be printed. Throws if that would replace one of the inputs, or
// a file that another option reads.
std::optional<std::string> report_file(const Arguments& arguments, std::vector<std::string> inputs);

// For text that goes to `file`, or else to standard output.
report::TextStyle text_style(const Arguments& arguments, const std::optional<std::string>& file);
void write_result(std::string_view text, const std::optional<std::string>& file);
// So that a job's log says why it failed, though its report is in `file`.
void tell_of_file(const std::vector<report::Finding>& findings, const std::optional<std::string>& file);

// Whether the report passes under --fail-on.
bool passes(const report::CheckReport& report, const Arguments& arguments);

// Prints the report as the options say, or writes it to `file`, and returns the exit status.
int print_report(const report::CheckReport& report, const Arguments& arguments,
                 const std::optional<std::string>& file = std::nullopt);

}  // namespace gfxstack::cli
