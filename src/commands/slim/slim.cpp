#include "commands/slim/slim.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/util/allocator.hpp"
#include "base/util/lists.hpp"
#include "base/util/output_file.hpp"
#include "commands/slim/comparison.hpp"
#include "commands/slim/output.hpp"

namespace gfxstack::slim {
namespace {

std::uint64_t total_of(const Plan& plan) {
  std::uint64_t bytes = 0;
  for (const auto& [file, change] : plan.changes) bytes += change.bytes;
  return bytes;
}

Result start_of_result(const check::Subject& subject, const report::CheckReport& report, const Request& request) {
  Result result{.name = report.name,
                .source = report.source,
                .digest = report.digest,
                .gpus = report.gpus,
                .depth = request.depth};
  result.is_dry_run = request.output.empty();
  result.before.unpacked = report.size.live_bytes + report.size.dead_bytes;
  for (const image::Layer& layer : subject.inventory.artifact().layers) result.before.stored += layer.stored_bytes;
  for (const report::GpuVerdict& gpu : report.gpus)
    if (gpu.verdict() != report::Support::covered)
      result.warnings.push_back(fmt::format("before slimming, the verdict for {} is '{}'; `gfxstack check` says why",
                                            gpu.gpu.label(), name_of(gpu.verdict())));
  return result;
}

// Slimming for such a GPU would drop all the code that there is, and label the rest as made for it.
std::vector<std::string> gpus_without_code(const check::Subject& subject) {
  std::vector<std::string> refusals;
  for (const check::GpuCoverage& gpu : subject.gpus) {
    bool has_code = gpu.safe_override != nullptr;
    bool lacks_code = false;
    for (std::size_t index = 0; index < subject.code.rows().size(); ++index) {
      const check::Row& row = subject.code.rows()[index];
      const check::RowCoverage& coverage = gpu.usual().rows[index];
      if (!row.counts() || (row.library != nullptr && row.library->run_time)) continue;
      const auto missing = std::ranges::count(coverage.gaps, report::Support::missing, &check::PieceCoverage::support);
      const bool serves = row.pieces.empty()
                              ? coverage.support > report::Support::not_made_for
                              : coverage.support != report::Support::not_made_for && missing < std::ssize(row.pieces);
      (serves ? has_code : lacks_code) = true;
    }
    if (!has_code && lacks_code)
      refusals.push_back("it has no code for " + gpu.gpu.label() + "; `gfxstack check` shows which GPUs it serves");
  }
  return refusals;
}

Result slim(const check::Subject& subject, const Request& request, Output* output) {
  if (!subject.gpus_were_asked) throw util::Error("it is not known which GPUs to keep", "name them with --gpu");
  const report::CheckReport report = check::judge(subject);
  Result result = start_of_result(subject, report, request);
  result.refusals = find_damage(subject);
  util::append(result.refusals, gpus_without_code(subject));
  if (!result.refusals.empty()) {
    result.after = result.before;
    return result;
  }
  Plan plan(subject, request.depth);
  if (output != nullptr) {
    inventory::Progress unwatched;
    inventory::Progress& progress = request.what.progress != nullptr ? *request.what.progress : unwatched;
    Rewriter rewriter(subject.inventory, plan);
    output->write(subject, rewriter, progress);
    inventory::Scanner scanner({subject.knowledge.gpus}, request.what.open.cache, progress);
    result.refusals = find_harm(subject, report, *output->read_back(subject, scanner), plan, rewriter);
    if (result.refusals.empty()) output->publish(subject, result);
  }
  result.after.unpacked = result.before.unpacked - total_of(plan);
  result.savings = plan.savings();
  result.dropped = plan.dropped();
  result.unchanged = plan.unchanged;
  std::ranges::sort(result.unchanged, {}, &Unchanged::path);
  return result;
}

}  // namespace

void require_apart(const std::string& input, const util::Path& output) {
  const std::optional<util::Path> source = image::local_path_of(input == "-" ? "/dev/stdin" : input);
  if (!source) return;

  if (util::lies_within(output, *source) || util::lies_within(*source, output))
    throw util::Error("writing " + output.string() + " would change the input", "name an output outside it");
}

Result run(const Request& request) {
  util::share_freed_memory();
  std::unique_ptr<Output> output = request.output.empty() ? nullptr : file_output(request);
  if (output && request.prove) throw util::Error("--run-time-only needs an image, because the result has to be tested");
  if (!output && !request.output.empty()) output = image_output(request);
  check::Request what = request.what;
  what.open.spools = output != nullptr;
  // Thinning inflates the bundles anyway, and all that stays of them is inflated in full when the result is read back.
  if (output && request.depth != Depth::data) what.reading = binary::Reading::quick;
  inventory::Progress unwatched;
  const gpu::Table table(what.data);
  const auto scanned = inventory::take_inventory(what.artifacts, what.open, {table, what.reading},
                                                 what.progress != nullptr ? *what.progress : unwatched,
                                                 output ? output->first_reader() : inventory::FirstReader());
  Result result;
  check::examine(what, *scanned, [&](const check::Subject& subject) { result = slim(subject, request, output.get()); });
  return result;
}

std::uint64_t estimate(const check::Subject& subject, Depth depth) { return total_of(Plan(subject, depth)); }

}  // namespace gfxstack::slim
