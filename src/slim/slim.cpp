#include "slim/slim.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "slim/comparison.hpp"
#include "slim/output.hpp"
#include "util/allocator.hpp"

namespace gfxstack::slim {
namespace {

namespace fs = std::filesystem;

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
    if (gpu.verdict != report::Support::covered)
      result.warnings.push_back(fmt::format("the input's verdict for {} is already {}; `gfxstack check` says why",
                                            gpu.gpu.label(), name_of(gpu.verdict)));
  return result;
}

Result slim(const check::Subject& subject, const Request& request, Output* output) {
  if (!subject.gpus_were_asked) throw util::Error("it is not known which GPUs to keep", "name them with --gpu");
  const report::CheckReport report = check::judge(subject);
  Result result = start_of_result(subject, report, request);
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
  result.unchanged = plan.unchanged;
  std::ranges::sort(result.unchanged, {}, &Unchanged::path);
  return result;
}

}  // namespace

void require_apart(const std::string& input, const util::Path& output) {
  const std::optional<util::Path> source = image::local_path_of(input == "-" ? "/dev/stdin" : input);
  if (!source) return;
  const auto lies_in = [](const util::Path& inner, const util::Path& outer) {
    std::error_code ignored;
    for (util::Path each = fs::weakly_canonical(fs::absolute(inner), ignored);; each = each.parent_path()) {
      if (fs::equivalent(each, outer, ignored)) return true;
      if (!each.has_relative_path()) return false;
    }
  };
  if (lies_in(output, *source) || lies_in(*source, output))
    throw util::Error("writing " + output.string() + " would change the input", "name an output outside it");
}

Result run(const Request& request) {
  util::share_freed_memory();
  std::unique_ptr<Output> output = request.output.empty() ? nullptr : file_output(request);
  if (!output && !request.output.empty()) output = image_output(request);
  check::Request what = request.what;
  what.open.spools = output != nullptr;
  if (output) what.first_reader = output->first_reader();
  Result result;
  check::examine(what, [&](const check::Subject& subject) { result = slim(subject, request, output.get()); });
  return result;
}

std::uint64_t estimate(const check::Subject& subject, Depth depth) { return total_of(Plan(subject, depth)); }

}  // namespace gfxstack::slim
