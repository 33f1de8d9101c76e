#include "commands/check/inherited.hpp"

#include <algorithm>

#include "commands/check/rule.hpp"
#include "domain/report/comparison.hpp"

namespace gfxstack::check {
namespace {

bool is_candidate(const Finding& finding, const inventory::Inventory& inventory) {
  const auto is_from_base = [&](const std::string& path) {
    const inventory::Node* node = inventory.tree().find(path);
    return node != nullptr && node->touched_by < inventory.artifact().base_layers;
  };

  return finding.severity == Severity::error && properties_of(finding).effect == Effect::stops_gpu &&
         finding.gpus.empty() && !finding.paths.empty() && std::ranges::all_of(finding.paths, is_from_base);
}

report::CheckReport judge_base(const Subject& subject) {
  image::Artifact artifact = subject.inventory.artifact();
  auto layers = subject.inventory.layers();
  layers.resize(artifact.base_layers);
  artifact.layers.resize(artifact.base_layers);
  artifact.config = *subject.request.base_config;
  artifact.config.history.clear();
  Request request = subject.request;
  request.gpus = subject.asked_gpus;
  request.base_config.reset();
  const inventory::Inventory inventory(std::move(artifact), std::move(layers));
  return judge(Subject(inventory, subject.knowledge, request));
}

}  // namespace

void excuse_inherited(const Subject& subject, report::CheckReport& report) {
  const auto may_be_excused = [&](const Finding& finding) { return is_candidate(finding, subject.inventory); };
  if (std::ranges::none_of(report.findings, may_be_excused)) return;
  const report::CheckReport base = judge_base(subject);
  const report::KnownFindings known(base);
  for (Finding& finding : report.findings) {
    finding.inherited = may_be_excused(finding) && known.has_all_of(finding, report);
    if (finding.inherited) finding.severity = Severity::warning;
  }
}

}  // namespace gfxstack::check
