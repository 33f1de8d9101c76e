#include "commands/doctor/image_facts.hpp"

#include <algorithm>
#include <iterator>

#include "base/util/lists.hpp"
#include "base/util/some_of.hpp"
#include "base/util/text.hpp"
#include "commands/check/check.hpp"
#include "commands/check/review.hpp"
#include "commands/check/rule.hpp"
#include "commands/check/verdict.hpp"
#include "domain/catalogue/starters.hpp"
#include "domain/gpu/override.hpp"
#include "inputs/host/overrides.hpp"

namespace gfxstack::doctor {
namespace {

using report::Support;

bool breaks_a_gpu(const report::Finding& finding, const report::CheckReport& report) {
  return std::ranges::any_of(report.gpus, [&](const report::GpuVerdict& gpu) {
    return gpu.code != Support::missing && check::stops_gpu(finding, gpu.gpu.target.id());
  });
}

std::string starter_for(const check::Subject& subject) {
  std::string last;
  for (const catalogue::Starter& starter : catalogue::starters(subject.request.data))
    for (const std::string& sign : starter.signs)
      for (const inventory::Node* file : subject.inventory.files())
        if (util::glob_match(std::string(util::base_name(sign)), file->name) && util::glob_match(sign, file->path()))
          last = starter.name;
  return last;
}

void note_libraries(const check::Subject& subject, ImageFacts& facts) {
  for (const inventory::Node* file : subject.inventory.files()) {
    if (!file->name.starts_with("lib") || !util::contains(file->name, ".so")) continue;
    facts.libraries.emplace(catalogue::library_stem(file->name));
  }
  // Most providers are links.
  const inventory::Tree& tree = subject.inventory.tree();
  for (const std::string folder : {"usr/lib*", "usr/lib/*-linux-gnu", "usr/local/lib*", "usr/local/lib/*-linux-gnu"}) {
    std::vector<const inventory::Node*> places = tree.glob(folder, tree.root());
    util::append(places, tree.glob(folder + "/libibverbs", tree.root()));
    for (const inventory::Node* place : places) {
      for (const auto& [name, node] : place->children) {
        const inventory::Node* file = util::glob_match("lib*-rdmav*.so", name) ? tree.find(name, place) : nullptr;
        if (file == nullptr) continue;
        facts.providers[std::string(name.substr(3, name.rfind("-rdmav") - 3))] =
            file->owner() == nullptr ? "" : file->owner()->id.name;
      }
    }
  }
  for (const check::Row& row : subject.code.rows())
    if (row.counts() && row.library != nullptr) facts.caching_libraries.insert(row.library->name);
}

}  // namespace

check::Service ImageFacts::coverage_of(const gpu::Target& target) const {
  const auto found = coverage.find(target.id());
  return found == coverage.end()
             ? check::Service{.reason = "not been judged for it, since data/gpus.toml lacks the target"}
             : found->second;
}

const gpu::Target& ImageFacts::judged_as(const gpu::Target& own, const gpu::Target& reported) const {
  return gpu::is_judged_as_reported(own.processor, reported.processor, coverage_of(own).cannot_run) ? reported : own;
}

ScannedImage::ScannedImage(const check::Request& request, std::vector<report::Ignore> ignores)
    : request_(request), ignores_(std::move(ignores)) {
  inventory::Progress unwatched;
  inventory_ = inventory::take_inventory(request.artifacts, request.open, {gpu::Table(request.data), request.reading},
                                         request.progress != nullptr ? *request.progress : unwatched);
}

ScannedImage::~ScannedImage() = default;

const image::Config& ScannedImage::config() const { return inventory_->artifact().config; }

const Variables& ScannedImage::variables() const { return inventory_->artifact().config.environment; }

const std::string& ScannedImage::user() const { return inventory_->artifact().config.user; }

ImageFacts ScannedImage::judge(const std::vector<gpu::Target>& targets) const {
  const check::Knowledge knowledge(request_.data);
  check::Request request = request_;
  request.gpus.clear();
  for (const gpu::Target& target : targets)
    if (knowledge.gpus.find(target.processor) != nullptr &&
        std::ranges::count(request.gpus, target, &gpu::Gpu::target) == 0)
      request.gpus.push_back({target});
  request.gpus_are_as_reported = true;
  const check::Subject subject(*inventory_, knowledge, request);
  report::CheckReport report = check::judge(subject);
  check::review({.ignores = ignores_}, report);

  const image::Artifact& artifact = inventory_->artifact();
  const image::Config& config = artifact.config;
  ImageFacts facts{.name = report.name,
                   .variables = config.environment,
                   .user = config.user,
                   .id = artifact.id.empty() ? artifact.digest : artifact.id,
                   .rocm = subject.rocm_in_use()};
  if (const auto site = config.labels.find(std::string(check::kSiteLabel)); site != config.labels.end())
    facts.site = site->second;
  facts.reads_numbered_overrides =
      facts.rocm.empty() || util::Version(facts.rocm) >= subject.knowledge.hip.numbered_overrides_since;
  note_libraries(subject, facts);
  facts.starter = starter_for(subject);
  for (std::size_t i = 0; i < request.gpus.size(); ++i)
    facts.coverage[request.gpus[i].target.id()] = check::service_for(subject, report, i);
  for (const report::Finding& finding : report.findings) {
    const check::RuleProperties rule = check::properties_of(finding);
    const bool matters = finding.severity == report::Severity::error || rule.warns_before_start;
    if (matters && (!rule.is_about_coverage || breaks_a_gpu(finding, report))) facts.findings.push_back(finding);
  }
  return facts;
}

std::vector<report::Finding> ScannedImage::errors_that_break(const std::vector<gpu::Gpu>& gpus) const {
  const check::Knowledge knowledge(request_.data);
  check::Request request = request_;
  request.gpus = gpus;
  report::CheckReport report = check::judge(check::Subject(*inventory_, knowledge, request));
  check::review({.ignores = ignores_}, report);
  std::vector<report::Finding> errors;
  std::ranges::copy_if(report.findings, std::back_inserter(errors),
                       [&](const report::Finding& finding) { return breaks_a_gpu(finding, report); });
  return errors;
}

}  // namespace gfxstack::doctor
