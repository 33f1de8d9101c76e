#include "cli/report_output.hpp"

#include "base/util/file.hpp"
#include "base/util/lists.hpp"
#include "base/util/output_file.hpp"
#include "base/util/source.hpp"
#include "base/util/text.hpp"
#include "cli/check_options.hpp"
#include "cli/option_values.hpp"
#include "cli/output.hpp"
#include "cli/progress.hpp"
#include "domain/report/sarif.hpp"
#include "inputs/image/open.hpp"
#include "inputs/spec/spec.hpp"

namespace gfxstack::cli {
namespace {

// Returns whether the file starts as a report about a folder does, in any format.
bool is_earlier_report(const std::string& file) {
  const std::string head = util::source_of(util::File::open(file))->head(util::kKiB);
  return head.starts_with("{\n  \"schema\": 1,\n") ||
         head.starts_with("{\n  \"$schema\": \"https://docs.oasis-open.org/sarif") ||
         head.starts_with("{\n  \"$schema\": \"http://cyclonedx.org") || head.starts_with("### `") ||
         head.starts_with("| image |") || util::contains(head, ": gfxstack check</title>") ||
         head.substr(0, head.find('\n')).ends_with(" (folder)");
}

std::string formatted(const report::CheckReport& report, const Arguments& arguments, const report::TextStyle& style) {
  const std::string format = arguments.one("--format").value_or("text");
  if (format == "json") return util::to_json(report::to_value(report)) + "\n";
  if (format == "cyclonedx") return util::to_json(report::to_cyclonedx(report)) + "\n";
  if (format == "markdown") return report::to_markdown(report, style.verbose);
  if (format == "sarif") {
    const report::SarifRun run{.subject = report.name,
                               .has_baseline = arguments.has("--baseline"),
                               .notice = std::string(report.is_quick        ? report::kQuickScanNotice
                                                     : report.tests.empty() ? ""
                                                                            : report::kNotExecutedNotice)};
    return util::to_json(report::to_sarif(report.findings, whole_manual(), run)) + "\n";
  }
  return format == "html" ? report::to_html(report) : report::to_text(report, style);
}

}  // namespace

Option ignore_option() {
  return {.name = "--ignore",
          .value_name = "RULE[:WHERE]",
          .help = "Do not fail on this rule, or on it in a package or under a /path",
          .repeats = true};
}

std::vector<Option> finding_options(std::vector<std::string> formats) {
  return {
      format_option("report", std::move(formats)),
      {.name = "--verbose", .help = "Show every finding, row and path"},
      {.name = "--fail-on",
       .value_name = "SEVERITY",
       .help = "The lowest severity that fails the command (default: error)",
       .choices = {"error", "warning"}},
      ignore_option(),
  };
}

std::vector<Option> report_options() {
  std::vector<Option> options = finding_options({"text", "json", "sarif", "html", "markdown", "cyclonedx"});
  options.push_back({.name = "--baseline",
                     .value_name = "REPORT",
                     .help = "Fail only on findings that this JSON report lacks, and on lost coverage"});
  return options;
}

report::Severity failing_severity(const Arguments& arguments) {
  return arguments.one("--fail-on") == "warning" ? report::Severity::warning : report::Severity::error;
}

Option report_file_option() { return {.name = "--output", .value_name = "FILE", .help = "Write the report to a file"}; }

void require_no_input(const std::string& file, const std::vector<std::string>& inputs) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(file, ignored)) return;
  for (const std::string& input : inputs) {
    const std::optional<util::Path> path = image::local_path_of(input == "-" ? "/dev/stdin" : input);
    if (!path) continue;
    // `check . --output report.json` can be run again.
    const bool is_part =
        std::filesystem::is_directory(*path, ignored) && util::lies_within(file, *path) && !is_earlier_report(file);
    if (is_part || std::filesystem::equivalent(*path, file, ignored))
      throw util::Error("writing " + file + " would change the input " + input, "name another file");
  }
}

std::optional<std::string> report_file(const Arguments& arguments, std::vector<std::string> inputs) {
  std::optional<std::string> file = arguments.one("--output");
  inputs.push_back(arguments.one("--config").value_or(std::string(spec::kFileName)));
  for (const char* option : {"--baseline", "--data-dir", "--sysroot", "--program"})
    util::append(inputs, arguments.all(option));
  if (file) require_no_input(*file, inputs);
  return file;
}

report::TextStyle text_style(const Arguments& arguments, const std::optional<std::string>& file) {
  return {.colour = !file && wants_colour(), .verbose = arguments.has("--verbose")};
}

void write_result(std::string_view text, const std::optional<std::string>& file) {
  if (file) {
    util::write_file_atomically(*file, text);
  } else {
    print_result(text);
  }
}

void tell_of_file(const std::vector<report::Finding>& findings, const std::optional<std::string>& file) {
  if (file) print_progress(report::tally_of(findings) + "; wrote " + *file);
}

bool passes(const report::CheckReport& report, const Arguments& arguments) {
  return !report::fails(report.findings, failing_severity(arguments));
}

int print_report(const report::CheckReport& report, const Arguments& arguments,
                 const std::optional<std::string>& file) {
  write_result(formatted(report, arguments, text_style(arguments, file)), file);
  tell_of_file(report.findings, file);
  return passes(report, arguments) ? kExitPassed : kExitFindings;
}

}  // namespace gfxstack::cli
