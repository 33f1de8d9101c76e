#include <algorithm>

#include "cli/check_options.hpp"
#include "cli/output.hpp"
#include "cli/report_output.hpp"
#include "commands/check/verdict.hpp"
#include "domain/report/baseline.hpp"
#include "domain/report/diff.hpp"
#include "domain/report/saved_report.hpp"

namespace gfxstack::cli {
namespace {

using report::CheckReport;

std::optional<CheckReport> saved_report(const std::string& name, const std::vector<gpu::Gpu>& gpus) {
  if (!report::is_saved_report(name)) return std::nullopt;
  CheckReport saved = check::load_report(name);
  // These tell of the run that made the report, not of the artifact.
  std::erase_if(saved.findings, [](const report::Finding& finding) {
    return finding.rule == report::kLostCoverage.id || finding.rule == report::kUnusedIgnore.id;
  });
  try {
    if (!gpus.empty()) report::narrow_to(gpus, saved);
  } catch (const util::Error& error) {
    throw error.within(name);
  }
  return saved;
}

int run_diff_command(const Arguments& arguments) {
  const std::string old_name = *arguments.one("OLD");
  const std::string new_name = *arguments.one("NEW");
  if (old_name == "-" && new_name == "-") throw util::Error("only one of OLD and NEW can be standard input");
  const std::optional<std::string> file = report_file(arguments, {old_name, new_name});
  const spec::CheckSettings settings = load_config(arguments);
  const check::Request request = request_of(arguments, settings);
  const check::Accepted accepted = accepted_by(arguments, settings);

  // A side that has no GPUs of its own is judged for the other's, or its gaps would be notes and the other's errors.
  const auto check_like = [&](const std::string& name, const std::optional<CheckReport>& other) {
    check::Request one = request;
    one.artifacts = {name};
    one.unlabelled_gpus = asked_gpus(other, one.data);
    return check_with_progress(std::move(one));
  };
  std::optional<CheckReport> before = saved_report(old_name, request.gpus);
  std::optional<CheckReport> after = saved_report(new_name, request.gpus);
  const bool can_check_old_again = !before && old_name != "-";
  if (!before) before = check_like(old_name, after);
  if (!after) after = check_like(new_name, before);
  if (can_check_old_again && after->gpus_were_asked && !before->gpus_were_asked) before = check_like(old_name, after);
  check::review(accepted, *after);

  const report::Diff diff(*before, *after);
  const report::Severity threshold = failing_severity(arguments);
  write_result(arguments.one("--format") == "json" ? util::to_json(report::to_value(diff, threshold)) + "\n"
                                                   : report::to_text(diff, threshold, text_style(arguments, file)),
               file);
  return diff.is_regression(threshold) ? kExitFindings : kExitPassed;
}

}  // namespace

Command diff_command() {
  std::vector<Option> options{
      {.name = "OLD", .help = "An artifact, or the JSON report of its check", .required = true},
      {.name = "NEW", .help = "The same", .required = true},
  };
  std::ranges::move(check_options(), std::back_inserter(options));
  std::ranges::move(finding_options({"text", "json"}), std::back_inserter(options));
  return {.name = "diff",
          .summary = "Say what changed between two artifacts: GPUs, packages, size and findings",
          .options = std::move(options),
          .examples =
              "  gfxstack diff oci-archive:llm-1.tar oci-archive:llm-2.tar --gpu mi300x\n"
              "  gfxstack diff released.json oci:build",
          .run = run_diff_command};
}

}  // namespace gfxstack::cli
