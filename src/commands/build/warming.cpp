#include "commands/build/warming.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/util/lists.hpp"
#include "base/util/text.hpp"
#include "commands/render/plan.hpp"
#include "commands/test/test.hpp"
#include "domain/catalogue/warm_caches.hpp"

namespace gfxstack::build {
namespace {

namespace fs = std::filesystem;
using catalogue::WarmCache;

constexpr std::chrono::hours kWarmingLimit{6};

std::string folder_in_image(const WarmCache& cache) {
  return fmt::format("{}/{}", catalogue::kWarmFolder, util::lower(cache.name));
}

bool is_usable(const WarmCache& cache, const check::Subject& image) {
  return std::ranges::all_of(
             cache.needs,
             [&](const auto& need) { return util::glob_match(need.second, image.system.variables[need.first]); }) &&
         (cache.unless.empty() || std::ranges::none_of(image.inventory.files(), [&](const inventory::Node* file) {
            return util::matches_any(cache.unless, file->path());
          }));
}

// The container's user may be anyone, in the build and later.
void make_open_folder(const util::Path& folder) {
  util::make_folders(folder);
  fs::permissions(folder, fs::perms::all);
}

// What another user has written must stay readable and removable for this process.
test::Words command_of(const std::string& script) {
  test::Words argv{"/bin/bash", "-c", R"("$@"; status=$?; chmod -R a+rwX "$0" 2>/dev/null; exit $status)",
                   std::string(catalogue::kWarmFolder)};
  util::append(argv, render::run_bash(script).argv);
  return argv;
}

struct Kept {
  std::size_t files = 0;
  std::uint64_t bytes = 0;
};

// The commands made these files, so no link among them is followed.
Kept keep_compiled_code(const WarmCache& cache, const util::Path& from, const util::Path& to) {
  Kept kept;
  if (!fs::is_directory(fs::symlink_status(from))) return kept;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(from)) {
    if (!fs::is_regular_file(entry.symlink_status()) || !cache.keeps(entry.path().filename().string())) continue;
    util::Path copy = to;
    for (const util::Path& part : entry.path().lexically_relative(from)) {
      make_open_folder(copy);
      copy /= part;
    }
    fs::copy_file(entry.path(), copy);
    fs::permissions(copy, static_cast<fs::perms>(0666));
    ++kept.files;
    kept.bytes += entry.file_size();
  }
  return kept;
}

}  // namespace

std::optional<render::Stage> warm_up(const spec::Spec& spec, test::Request request, const check::Request& what,
                                     const util::Path& work, const util::Path& context, report::CheckReport& report) {
  const std::string inside(catalogue::kWarmFolder);
  const util::Path written = work / "warm";
  make_open_folder(written);
  request.place.binds.push_back({written, written.string() + ":" + inside + ":z", inside});
  request.time_limit = kWarmingLimit;
  const std::vector<WarmCache> caches = catalogue::warm_caches(request.data);
  std::vector<std::string> unusable;
  check::examine(what, [&](const check::Subject& image) {
    for (const WarmCache& cache : caches) {
      if (!is_usable(cache, image)) unusable.push_back(cache.name);
      if (!is_usable(cache, image) && !cache.unless.empty()) continue;
      make_open_folder(written / util::lower(cache.name));
      request.variables[cache.variable] = folder_in_image(cache);
      for (const auto& [name, value] : cache.while_warming)
        request.variables[name] = util::replace_all(value, "@GPUS@", util::join(gpu::target_ids(spec.gpus), ";"));
    }
    for (const std::string& script : spec.image.warm) {
      request.command = command_of(script);
      test::Outcome outcome = test::test_image(request, image, report);
      for (report::TestResult& result : outcome.results) result.command = render::run_bash(script).argv;
      util::append(report.findings, outcome.findings);
      if (!report::fails(outcome.findings)) continue;
      util::append(report.tests, outcome.results);
      break;
    }
  });
  report::sort_worst_first(report.findings);

  const std::string in_context = "gfxstack-warm-kernels";
  render::Env variables;
  for (const WarmCache& cache : caches) {
    const util::Path from = written / util::lower(cache.name);
    if (util::has(unusable, cache.name)) {
      if (std::error_code ignored; !fs::exists(from, ignored) || !fs::is_empty(from, ignored))
        request.progress(fmt::format("warning: {}'s kernels are not kept: {}", cache.name, cache.because));
      continue;
    }
    const Kept kept = keep_compiled_code(cache, from, context / in_context / util::lower(cache.name));
    if (kept.files == 0) continue;
    request.progress(fmt::format("kept {} that {} compiled, {}", util::count_of(kept.files, "file"), cache.name,
                                 util::human_bytes(kept.bytes)));
    variables.variables.emplace_back(cache.variable, folder_in_image(cache));
  }
  if (variables.variables.empty()) return std::nullopt;
  return render::Stage{"warm",
                       render::kImageStage,
                       "adding the compiled kernels",
                       {render::Copy{in_context + "/", inside + "/"}, variables}};
}

}  // namespace gfxstack::build
