#include <algorithm>

#include "base/util/text.hpp"
#include "cli/check_options.hpp"
#include "cli/output.hpp"
#include "cli/report_output.hpp"
#include "commands/check/verdict.hpp"
#include "commands/lock/pinned_versions.hpp"
#include "domain/report/diff.hpp"
#include "domain/report/saved_report.hpp"

namespace gfxstack::cli {
namespace {

using report::CheckReport;

std::optional<CheckReport> saved_report(const std::string& name, const std::vector<gpu::Gpu>& gpus) {
  if (!report::is_saved_report(name)) return std::nullopt;
  try {
    return check::in_place_of_artifact(check::load_report(name), gpus);
  } catch (const util::Error& error) {
    throw util::contains(error.what(), name) ? error : error.within(name);
  }
}

int print_diff(const report::Diff& diff, const Arguments& arguments, const std::optional<std::string>& file) {
  const report::Severity threshold = failing_severity(arguments);
  const std::string format = arguments.one("--format").value_or("text");
  const report::TextStyle style = text_style(arguments, file);
  write_result(format == "json"       ? util::to_json(report::to_value(diff, threshold)) + "\n"
               : format == "markdown" ? report::to_markdown(diff, threshold, style.verbose)
                                      : report::to_text(diff, threshold, style),
               file);
  return diff.is_regression(threshold) ? kExitFindings : kExitPassed;
}

int run_diff_command(const Arguments& arguments) {
  const std::string old_name = *arguments.one("OLD");
  const std::string new_name = *arguments.one("NEW");
  if (old_name == "-" && new_name == "-") throw util::Error("only one of OLD and NEW can be standard input");
  const std::optional<std::string> file = report_file(arguments, {old_name, new_name});
  if (lock::is_lock_file(old_name) != lock::is_lock_file(new_name))
    throw util::Error("a lock can only be compared with another lock");
  if (lock::is_lock_file(old_name))
    return print_diff({lock::report_of_lock(old_name), lock::report_of_lock(new_name)}, arguments, file);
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
  return print_diff({*before, *after}, arguments, file);
}

}  // namespace

Command diff_command() {
  std::vector<Option> options{
      {.name = "OLD", .help = "The earlier artifact, the JSON report of its check, or a lock", .required = true},
      {.name = "NEW", .help = "The later artifact, report or lock", .required = true},
  };
  std::ranges::move(check_options(), std::back_inserter(options));
  std::ranges::move(finding_options({"text", "json", "markdown"}), std::back_inserter(options));
  return {.name = "diff",
          .summary = "Compare two images, reports or locks: GPUs, packages, size and findings",
          .options = std::move(options),
          .examples =
              "  gfxstack diff oci-archive:llm-1.tar oci-archive:llm-2.tar --gpu mi300x\n"
              "  gfxstack diff released.json oci:build",
          .run = run_diff_command};
}

}  // namespace gfxstack::cli
