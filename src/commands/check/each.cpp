#include "commands/check/each.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/util/interrupt.hpp"
#include "base/util/lists.hpp"
#include "base/util/mask.hpp"
#include "base/util/output_file.hpp"
#include "base/util/parallel.hpp"
#include "base/util/text.hpp"
#include "commands/check/verdict.hpp"
#include "domain/catalogue/sites.hpp"
#include "inputs/engine/location.hpp"

namespace gfxstack::check {
namespace {

// Each holds its whole tree in memory, and reads several layers at once.
constexpr std::size_t kMostImagesAtOnce = 4;

std::string_view without_tag(std::string_view name) {
  name = name.substr(0, name.find('@'));
  const std::size_t colon = name.rfind(':');
  const bool has_tag = colon != std::string_view::npos && !util::contains(name.substr(colon), "/") &&
                       !engine::Location::parse(name.substr(0, colon + 1)).name.empty();
  return has_tag ? name.substr(0, colon) : name;
}

// An image's baseline is the report with its name, or else the only one whose name differs just in the tag.
std::optional<report::CheckReport> baseline_for(const std::string& name, const std::vector<report::CheckReport>& all) {
  if (const report::CheckReport* same = util::find_named(all, name)) return *same;
  const auto is_other_tag = [&](const report::CheckReport& each) {
    return without_tag(each.name) == without_tag(name);
  };
  return std::ranges::count_if(all, is_other_tag) == 1 ? std::optional(*std::ranges::find_if(all, is_other_tag))
                                                       : std::nullopt;
}

// Runs the job, and lists the image as unreadable if that fails.
void attempt(const std::string& name, report::SavedReports& result, const std::function<void()>& job) try {
  job();
} catch (const util::Error& error) {
  util::throw_if_interrupted();
  const std::string message = util::contains(error.what(), name) ? error.what() : name + ": " + error.what();
  result.unreadable.push_back({util::mask_addresses(name), util::mask_addresses(message)});
}

report::SavedReports reports_of(const std::string& name, Request request) {
  report::SavedReports result;
  attempt(name, result, [&] {
    request.artifacts = {name};
    if (!report::is_saved_report(name)) return result.reports.push_back(run(request));
    report::SavedReports saved = load_reports(name);
    result.unreadable = std::move(saved.unreadable);
    for (const report::CheckReport& report : saved.reports)
      attempt(report.name, result, [&] { result.reports.push_back(in_place_of_artifact(report, request.gpus)); });
  });
  return result;
}

// An ignore is unused only if no image has a use for it.
void excuse_ignores_of_others(report::Fleet& fleet) {
  const auto is_about_ignore = [](const report::Finding& finding) { return finding.rule == report::kUnusedIgnore.id; };
  std::map<std::string, std::size_t> images_without_use;
  for (const report::CheckReport& image : fleet.images)
    for (const report::Finding& finding : image.findings)
      if (is_about_ignore(finding)) ++images_without_use[finding.message];
  for (report::CheckReport& image : fleet.images)
    std::erase_if(image.findings, [&](const report::Finding& finding) {
      return is_about_ignore(finding) &&
             images_without_use[finding.message] < fleet.images.size() + fleet.unreadable.size();
    });
}

}  // namespace

report::Fleet run_each(const FleetRequest& request) {
  Request each = request.each;
  if (!each.site.empty()) catalogue::find_site(each.site, each.data);
  // Images share layers through the cache, so a run without the user's gets one of its own.
  std::optional<util::ScratchFolder> scratch;
  if (!each.open.cache.has_folder()) each.open.cache = codec::DiskCache(scratch.emplace().path());
  const std::vector<std::string>& names = request.each.artifacts;
  each.open.known_ids = image::ids_in_engines(names);

  std::vector<report::SavedReports> results(names.size());
  std::atomic<std::size_t> started{0};
  const auto judge_one = [&](std::size_t index) {
    request.progress(fmt::format("[{}/{}] {}", ++started, names.size(), names[index]));
    results[index] = reports_of(names[index], each);
  };
  // The first goes alone, so that the base is in the cache before the others are streamed past it.
  judge_one(0);
  std::atomic<bool> cancelled{false};
  util::run_in_parallel(names.size() - 1, kMostImagesAtOnce, cancelled,
                        [&](std::size_t index) { judge_one(index + 1); });

  report::Fleet fleet;
  for (report::SavedReports& result : results) {
    std::ranges::move(result.reports, std::back_inserter(fleet.images));
    util::append(fleet.unreadable, result.unreadable);
  }
  for (report::CheckReport& image : fleet.images) {
    Accepted accepted{.ignores = request.ignores, .gpus_were_chosen = !each.gpus.empty()};
    accepted.baseline = baseline_for(image.name, request.baselines);
    review(accepted, image);
  }
  excuse_ignores_of_others(fleet);
  return fleet;
}

}  // namespace gfxstack::check
