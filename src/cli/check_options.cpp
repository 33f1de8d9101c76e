#include "cli/check_options.hpp"

#include <algorithm>

#include "base/util/lists.hpp"
#include "base/util/text.hpp"
#include "cli/host_options.hpp"
#include "cli/network_options.hpp"
#include "cli/progress.hpp"
#include "cli/progress_line.hpp"
#include "cli/report_output.hpp"
#include "commands/check/manual.hpp"
#include "commands/check/verdict.hpp"
#include "commands/doctor/rule.hpp"
#include "commands/selftest/manual.hpp"
#include "commands/test/test.hpp"
#include "inputs/spec/spec.hpp"

namespace gfxstack::cli {
namespace {

binary::Reading reading_of(const Arguments& arguments) {
  if (arguments.has("--quick") && arguments.has("--deep")) throw util::Error("--quick and --deep exclude each other");
  if (arguments.has("--quick")) return binary::Reading::quick;
  return arguments.has("--deep") ? binary::Reading::deep : binary::Reading::whole;
}

// RULE[,RULE...][:PATH|:PACKAGE]
void add_ignores(const std::string& text, std::vector<report::Ignore>& ignores) {
  const std::size_t colon = text.find(':');
  const std::string where = colon == std::string::npos ? "" : text.substr(colon + 1);
  const std::vector<std::string_view> rules = util::split(std::string_view(text).substr(0, colon), ", ");
  if (rules.empty() || (colon != std::string::npos && where.empty()))
    throw util::Error("--ignore cannot be '" + text + "'", "write RULE, RULE:PACKAGE or RULE:/PATH");
  const bool is_path = util::contains(where, "/");
  for (const std::string_view rule : rules)
    ignores.push_back({.rule = std::string(rule),
                       .path = is_path ? where : "",
                       .package = is_path ? "" : where,
                       .reason = "--ignore " + text,
                       .origin = "--ignore " + text});
}

}  // namespace

std::vector<Option> scan_options() {
  std::vector<Option> options{
      {.name = "--env", .value_name = "NAME=VALUE", .help = "A variable that the container will get", .repeats = true},
      {.name = "--site", .value_name = "NAME", .help = "The cluster whose hosts mount libraries into the container"},
      {.name = "--platform", .value_name = "OS/ARCH", .help = "The image to take from an index (default: linux/amd64)"},
      {.name = "--no-cache", .help = "Neither read nor write the cache"},
      sysroot_option(),
  };
  util::append(options, network_options());
  return options;
}

Option config_option() {
  return {.name = "--config", .value_name = "FILE", .help = "A file with a [check] table (default: ./gfxstack.toml)"};
}

std::vector<Option> check_options() {
  std::vector<Option> options{
      {.name = "--gpu",
       .value_name = "LIST",
       .help = "The GPUs that it must support (default: those in the image's label)",
       .repeats = true},
      {.name = "--quick", .help = "Decompress only the start of each bundle, which is faster but can miss damage"},
      {.name = "--deep", .help = "Also look for kernels that are empty"},
      report_file_option(),
      config_option(),
  };
  util::append(options, scan_options());
  return options;
}

spec::CheckSettings load_config(const Arguments& arguments) {
  const std::optional<std::string> given = arguments.one("--config");
  const std::string file = given.value_or(std::string(spec::kFileName));
  if (std::error_code ignored; !given && !std::filesystem::is_regular_file(file, ignored)) return {};
  spec::CheckSettings settings = spec::load_check_settings(file, gpu::Table(arguments.data(), host_lookup(arguments)));
  if (!given && !settings.empty()) print_progress("using the check settings of ./" + file);
  return settings;
}

check::Request request_of(const Arguments& arguments, const spec::CheckSettings& settings, bool takes_bare_names) {
  check::Request request;
  request.data = arguments.data();
  request.reading = reading_of(arguments);
  request.site = arguments.one("--site").value_or(settings.site);
  request.provided = settings.provided;
  request.require = settings.require;
  request.forbid = settings.forbid;
  request.gpus = named_gpus(arguments);
  request.open = open_options(arguments);
  request.open.platform = arguments.one("--platform").value_or("");
  for (const auto& [name, value] : given_variables(arguments, takes_bare_names))
    if (const auto known = value ? value : util::environment_variable(name.c_str())) request.environment[name] = *known;
  return request;
}

std::vector<report::Ignore> all_ignores(const Arguments& arguments, const spec::CheckSettings& settings) {
  std::vector<report::Ignore> ignores = settings.ignores;
  for (const std::string& text : arguments.all("--ignore")) add_ignores(text, ignores);
  return ignores;
}

std::vector<report::Ignore> ignores_for_check(const Arguments& arguments, const spec::CheckSettings& settings) {
  std::vector<report::Ignore> ignores = all_ignores(arguments, settings);
  const report::Manual of_test = test::manual();
  std::erase_if(ignores,
                [&](const report::Ignore& ignore) { return report::find_entry(of_test, ignore.rule) != nullptr; });
  return ignores;
}

check::Accepted accepted_by(const Arguments& arguments, const spec::CheckSettings& settings) {
  check::Accepted accepted{.ignores = ignores_for_check(arguments, settings),
                           .gpus_were_chosen = arguments.has("--gpu")};
  if (const auto file = arguments.one("--baseline")) accepted.baseline = check::load_report(*file);
  return accepted;
}

std::vector<gpu::Gpu> asked_gpus(const std::optional<report::CheckReport>& report, const data::DataFiles& data) {
  std::vector<std::string> ids;
  if (report && report->gpus_were_asked)
    for (const report::GpuVerdict& gpu : report->gpus) ids.push_back(gpu.gpu.target.id());
  try {
    return gpu::Table(data).resolve(ids);
  } catch (const util::Error& error) {
    throw util::Error(error.within("the report of " + report->name).what(), "name the GPUs with --gpu");
  }
}

report::CheckReport check_with_progress(check::Request request) {
  ProgressLine line;
  request.progress = &line.progress();
  return check::run(request);
}

std::unique_ptr<doctor::ScannedImage> scan_with_progress(check::Request& request, const Arguments& arguments) {
  std::vector<report::Ignore> ignores = ignores_for_check(arguments, load_config(arguments));
  ProgressLine line;
  request.progress = &line.progress();
  auto image = std::make_unique<doctor::ScannedImage>(request, std::move(ignores));
  request.progress = nullptr;
  return image;
}

report::Manual whole_manual() {
  report::Manual manual = check::manual();
  util::append(manual, test::manual());
  util::append(manual, doctor::manual());
  util::append(manual, selftest::manual());
  return manual;
}

void apply_ignore_options(const Arguments& arguments, std::vector<report::Finding>& findings) {
  util::append(findings,
               report::apply_ignores(ignores_for_check(arguments, {}), whole_manual(), report::today(), findings));
  report::sort_worst_first(findings);
}

}  // namespace gfxstack::cli
