#include "cli/check_each.hpp"

#include <algorithm>

#include "base/util/lists.hpp"
#include "base/util/text.hpp"
#include "cli/check_options.hpp"
#include "cli/host_options.hpp"
#include "cli/progress.hpp"
#include "cli/report_output.hpp"
#include "commands/check/each.hpp"
#include "commands/check/verdict.hpp"
#include "domain/report/sarif.hpp"

namespace gfxstack::cli {
namespace {

std::vector<report::Pool> named_pools(const Arguments& arguments) {
  const gpu::Table table(arguments.data(), host_lookup(arguments));
  std::vector<report::Pool> pools;
  for (const std::string& text : arguments.all("--pool")) {
    const std::size_t equals = text.find('=');
    report::Pool pool{.name = std::string(util::trim(std::string_view(text).substr(0, equals)))};
    if (equals == std::string::npos || pool.name.empty() || util::trim(text.substr(equals + 1)).empty())
      throw util::Error("--pool cannot be '" + text + "'", "write NAME=LIST, as in --pool training=mi300x,mi250x");
    if (util::find_named(pools, pool.name) != nullptr) throw util::Error("the pool " + pool.name + " is named twice");
    pool.gpus = table.resolve({text.substr(equals + 1)});
    pools.push_back(std::move(pool));
  }
  return pools;
}

std::string formatted_fleet(const report::Fleet& fleet, const Arguments& arguments, const report::TextStyle& style) {
  const std::string format = arguments.one("--format").value_or("text");
  if (format == "json") return util::to_json(report::to_value(fleet)) + "\n";
  if (format == "markdown") return report::to_markdown(fleet, style.verbose);
  if (format == "html") return report::to_html(fleet);
  if (format == "text") return report::to_text(fleet, style);
  const report::SarifRun run{.subject = util::join(arguments.all("ARTIFACT"), " "),
                             .has_baseline = arguments.has("--baseline"),
                             .notice = std::string(arguments.has("--quick") ? report::kQuickScanNotice : "")};
  return util::to_json(report::to_sarif(report::findings_of(fleet), whole_manual(), run)) + "\n";
}

}  // namespace

int check_each(const Arguments& arguments) {
  const std::vector<std::string> names = arguments.all("ARTIFACT");
  if (arguments.one("--format") == "cyclonedx")
    throw util::Error("a bill of materials describes one artifact", "leave out --each, and run it once for each image");
  if (std::ranges::count(names, "-") > 1) throw util::Error("only one artifact can be standard input");
  const std::optional<std::string> file = report_file(arguments, names);
  const spec::CheckSettings settings = load_config(arguments);
  const std::vector<report::Pool> pools = named_pools(arguments);
  check::FleetRequest request;
  request.each = request_of(arguments, settings);
  request.each.artifacts = names;
  request.ignores = ignores_for_check(arguments, settings);
  request.progress = print_progress;
  if (const auto baseline = arguments.one("--baseline")) request.baselines = check::load_reports(*baseline).reports;
  const std::vector<gpu::Gpu> gpus = request.each.gpus;
  for (const report::Pool& pool : pools)
    for (const gpu::Gpu& gpu : pool.gpus)
      if (!util::has(gpu::target_ids(request.each.gpus), gpu.target.id())) request.each.gpus.push_back(gpu);

  report::Fleet fleet = check::run_each(request);
  fleet.pools = pools;
  fleet.gpus = gpus;
  write_result(formatted_fleet(fleet, arguments, text_style(arguments, file)), file);
  if (file) tell_of_file(report::findings_of(fleet), file);
  if (file || arguments.one("--format").value_or("text") != "text")
    for (const report::Unreadable& image : fleet.unreadable) print_progress("error: " + image.error);
  if (!fleet.unreadable.empty()) return kExitNotDone;
  const auto is_fine = [&](const report::CheckReport& image) { return passes(image, arguments); };
  return std::ranges::all_of(fleet.images, is_fine) ? kExitPassed : kExitFindings;
}

}  // namespace gfxstack::cli
