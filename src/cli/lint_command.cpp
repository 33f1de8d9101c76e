#include <algorithm>

#include "base/util/lists.hpp"
#include "base/util/text.hpp"
#include "cli/check_options.hpp"
#include "cli/host_options.hpp"
#include "cli/lint_options.hpp"
#include "cli/progress.hpp"
#include "cli/recipe_files.hpp"
#include "cli/report_output.hpp"
#include "commands/lint/lint.hpp"
#include "domain/report/markdown.hpp"
#include "domain/report/sarif.hpp"
#include "domain/report/saved_report.hpp"

namespace gfxstack::cli {
namespace {

using report::Finding;
using util::Value;

std::string lint_text(const std::vector<Finding>& findings, std::size_t files, const report::TextStyle& style) {
  std::string text;
  for (const Finding& finding : findings)
    if (style.verbose || finding.counts()) text += report::to_text(finding, style) + "\n";
  return text + report::tally_of(findings) + " in " + util::count_of(files, "recipe") + "\n";
}

// Code scanning knows a file by its path in the checkout.
std::vector<Finding> with_relative_paths(std::vector<Finding> findings) {
  const std::string here = (std::filesystem::current_path() / "").string();
  for (Finding& finding : findings)
    for (std::string& path : finding.paths)
      if (path.starts_with(here)) path.erase(0, here.size());
  return findings;
}

std::string formatted_lint(const std::vector<Finding>& findings, const std::vector<std::string>& files,
                           const Arguments& arguments) {
  const std::string format = arguments.one("--format").value_or("text");
  if (format == "text") return lint_text(findings, files.size(), text_style(arguments, arguments.one("--output")));
  if (format == "markdown")
    return "### Recipes\n\n" +
           report::code_block(lint_text(findings, files.size(), {.verbose = arguments.has("--verbose")}));
  if (format == "sarif") {
    report::Manual manual = lint::manual();
    manual.push_back(report::kUnusedIgnore);
    return util::to_json(report::to_sarif(with_relative_paths(findings), manual,
                                          {.subject = files[0], .has_baseline = arguments.has("--baseline")})) +
           "\n";
  }
  return util::to_json(Value::Object{{"schema", 1}, {"files", files}, {"findings", report::to_value(findings)}}) + "\n";
}

int run_lint_command(const Arguments& arguments) {
  const lint::Request request = lint_request(arguments);
  std::optional<std::vector<Finding>> baseline;
  if (const auto file = arguments.one("--baseline")) baseline = report::read_lint_report_file(*file);
  const lint::Linter linter(arguments.data());
  std::vector<std::string> files;
  std::vector<Finding> findings;
  for (const RecipeFile& file : recipe_files(arguments.all("FILE"))) {
    try {
      util::append(findings, linter.lint(file.read(), file.name, request));
      files.push_back(file.name);
    } catch (const dockerfile::NotARecipe& error) {
      if (!file.was_found) throw;
      print_progress(std::string("skipped: ") + error.what());
    }
  }
  if (files.empty())
    throw util::Error("there is no recipe in " + util::join_words(arguments.all("FILE"), "or"),
                      "folders are searched for Dockerfile*, Containerfile*, *.dockerfile and *.def");
  apply_lint_ignores(ignores_for_check(arguments, load_config(arguments)), findings);
  if (baseline) lint::mark_known(*baseline, findings);
  const std::optional<std::string> output = report_file(arguments, files);
  write_result(formatted_lint(findings, files, arguments), output);
  tell_of_file(findings, output);
  return report::fails(findings, failing_severity(arguments)) ? kExitFindings : kExitPassed;
}

}  // namespace

Command lint_command() {
  std::vector<Option> options{
      {.name = "FILE",
       .help = "A Dockerfile, an Apptainer definition, or a folder to search; - is standard input",
       .repeats = true,
       .required = true},
      build_argument_option(),
      target_option(),
      {.name = "--config",
       .value_name = "FILE",
       .help = "Take ignores from its [check] table (default: ./gfxstack.toml)"},
      {.name = "--gpu",
       .value_name = "LIST",
       .help = "The GPUs that the image must support (default: those in its label)",
       .repeats = true},
      {.name = "--baseline",
       .value_name = "REPORT",
       .help = "Fail only on findings that this JSON report of lint lacks"},
      sysroot_option(),
      report_file_option(),
  };
  for (Option& option : finding_options({"text", "json", "sarif", "markdown"})) {
    if (option.name == "--verbose") option.help = "Show ignored findings too";
    if (option.name == "--ignore") option.help = "Do not fail on this rule, or on it in the files that match";
    options.push_back(std::move(option));
  }
  return {.name = "lint",
          .summary = "Find ROCm faults in a Dockerfile or an Apptainer definition, without building it",
          .options = std::move(options),
          .examples =
              "  gfxstack lint Dockerfile\n  gfxstack lint . --format sarif --output lint.sarif\n"
              "  gfxstack lint docker/Dockerfile.rocm --target final --build-arg GPU_ARCHS=gfx942",
          .run = run_lint_command};
}

}  // namespace gfxstack::cli
