#include "commands/check/check.hpp"

#include <algorithm>

#include "base/util/lists.hpp"
#include "commands/check/history_secrets.hpp"
#include "commands/check/inherited.hpp"
#include "commands/check/package_rows.hpp"
#include "commands/check/rule.hpp"
#include "commands/check/verdict.hpp"
#include "commands/lint/lint.hpp"
#include "domain/catalogue/sites.hpp"
#include "inputs/host/overrides.hpp"

namespace gfxstack::check {
namespace {

report::GpuVerdict verdict_of(const GpuCoverage& coverage) {
  report::GpuVerdict verdict{.gpu = coverage.gpu, .code = coverage.usual().verdict};
  for (const DeviceCoverage& mode : coverage.modes)
    if (const gpu::Setting xnack = mode.device.target.xnack; xnack != gpu::Setting::any)
      verdict.code_by_mode[xnack == gpu::Setting::on ? "xnack+" : "xnack-"] = mode.verdict;
  if (coverage.safe_override != nullptr) verdict.safe_override = host::override_for(coverage.safe_override->name);
  return verdict;
}

std::vector<report::MatrixRow> matrix_of(const Subject& subject) {
  std::vector<report::MatrixRow> matrix;
  for (const Row& row : subject.code.rows()) {
    const std::vector<const CodeFile*> files = row.files();
    report::MatrixRow line{.name = row.name, .version = row.version, .counts = row.counts(), .files = files.size()};
    if (!row.compiles_at_run_time) line.targets = row.targets();
    for (const GpuCoverage& gpu : subject.gpus) line.by_gpu.push_back(gpu.usual().rows[matrix.size()].support);
    matrix.push_back(std::move(line));
  }
  return matrix;
}

std::vector<report::BinaryRow> binaries_of(const CodeMap& code) {
  std::vector<report::BinaryRow> binaries;
  for (const CodeFile& file : code.files()) {
    if (!file.damage().empty()) continue;
    const auto is_bundle = [](const binary::Bundle& bundle) { return bundle.container != binary::Container::bare; };
    binaries.push_back({.path = file.path,
                        .bundles = static_cast<std::size_t>(std::ranges::count_if(*file.bundles, is_bundle)),
                        .targets = targets_of({&file}),
                        .package = file.node->owner() == nullptr ? "" : file.node->owner()->id.name});
  }
  return binaries;
}

}  // namespace

report::CheckReport judge(const Subject& subject) {
  const image::Artifact& artifact = subject.inventory.artifact();
  const inventory::ScanCounts& counts = subject.inventory.counts();
  report::CheckReport report{.name = artifact.name,
                             .source = artifact.source,
                             .digest = artifact.digest,
                             .gpus_were_asked = subject.gpus_were_asked,
                             .matrix = matrix_of(subject),
                             .binaries = binaries_of(subject.code),
                             .size = subject.size,
                             .layers_read = counts.layers_read,
                             .layers_cached = counts.layers_cached,
                             .files_read_twice = counts.files_read_twice,
                             .is_quick = subject.request.reading == binary::Reading::quick};
  std::ranges::transform(subject.gpus, std::back_inserter(report.gpus), verdict_of);
  report.packages = package_rows(subject);
  report.findings = rules().run(subject, [&](const RuleProperties& rule) {
    return !rule.is_about_gpu_settings || !subject.request.gpus_are_as_reported;
  });
  if (!artifact.config.history.empty())
    util::append(report.findings, lint::Linter(subject.request.data).lint_history(artifact.config.history));
  hide_secrets_of_history(artifact.config.history, subject.knowledge.secrets, report);
  if (subject.request.base_config) excuse_inherited(subject, report);
  settle_verdicts(report);
  report::sort_worst_first(report.findings);
  return report;
}

void examine(const Request& request, const inventory::Inventory& inventory,
             const std::function<void(const Subject&)>& use) {
  const Knowledge knowledge(request.data);
  Request asked = request;
  if (asked.gpus.empty() && !inventory.artifact().config.labels.contains(std::string(gpu::kGpusLabel)))
    asked.gpus = request.unlabelled_gpus;
  use(Subject(inventory, knowledge, asked));
}

void examine(const Request& request, const std::function<void(const Subject&)>& use) {
  // A misspelt site should not have to wait for the scan.
  if (!request.site.empty()) catalogue::find_site(request.site, request.data);
  inventory::Progress unwatched;
  const gpu::Table table(request.data);
  examine(request,
          *inventory::take_inventory(request.artifacts, request.open, {table, request.reading},
                                     request.progress != nullptr ? *request.progress : unwatched),
          use);
}

report::CheckReport run(const Request& request) {
  report::CheckReport report;
  examine(request, [&](const Subject& subject) { report = judge(subject); });
  return report;
}

}  // namespace gfxstack::check
