#include "cli/report_output.hpp"

#include "cli/output.hpp"
#include "util/file.hpp"

namespace gfxstack::cli {

std::vector<Option> report_options() {
  return {
      {.name = "--format",
       .value_name = "FORMAT",
       .help = "The report's form (default: text)",
       .choices = {"text", "json"}},
      {.name = "--verbose", .help = "Show notes, and every row and path"},
      {.name = "--fail-on",
       .value_name = "SEVERITY",
       .help = "The mildest finding that fails (default: error)",
       .choices = {"error", "warning"}},
  };
}

bool passes(const report::CheckReport& report, const Arguments& arguments) {
  const bool strict = arguments.one("--fail-on") == "warning";
  return !report::fails(report.findings, strict ? report::Severity::warning : report::Severity::error);
}

int print_report(const report::CheckReport& report, const Arguments& arguments,
                 const std::optional<std::string>& file) {
  const report::TextStyle style{.colour = !file && wants_colour(), .verbose = arguments.has("--verbose")};
  const std::string text = arguments.one("--format") == "json" ? util::to_json(report::to_value(report)) + "\n"
                                                               : report::to_text(report, style);
  if (file) {
    util::write_file_atomically(*file, text);
  } else {
    print_result(text);
  }
  return passes(report, arguments) ? kExitPassed : kExitFindings;
}

}  // namespace gfxstack::cli
