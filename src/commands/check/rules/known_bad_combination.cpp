#include <fmt/core.h>

#include <algorithm>

#include "base/util/text.hpp"
#include "commands/check/rule.hpp"
#include "domain/catalogue/libraries.hpp"

namespace gfxstack::check {
namespace {

using catalogue::KnownBad;
using inventory::Node;

const Node* find_package(const std::string& text, const Subject& subject) {
  const auto requirement = python::Requirement::parse(text);
  for (const rootfs::Environment& environment : subject.system.environments) {
    const inventory::Package* package = environment.find_distribution(requirement.name);
    if (subject.is_for_rocm(environment) && package != nullptr && requirement.allows(package->id.version))
      return package->metadata;
  }
  return nullptr;
}

const Node* find_library(const std::string& stem, const Subject& subject) {
  const std::vector<const Node*>& files = subject.inventory.notable();
  const auto found =
      std::ranges::find(files, stem, [](const Node* file) { return catalogue::library_stem(file->name); });
  return found == files.end() ? nullptr : *found;
}

void check_entry(const KnownBad& entry, const Subject& subject, Findings& findings) {
  std::vector<std::string> gpus;
  for (const gpu::Gpu& gpu : subject.asked_gpus)
    if (util::matches_any(entry.gpus, gpu.target.processor)) gpus.push_back(gpu.target.id());
  if (!entry.gpus.empty() && gpus.empty()) return;
  if (const std::string rocm = subject.rocm_in_use();
      !entry.rocm.empty() && (rocm.empty() || !python::Requirement{.specifier = entry.rocm}.allows(rocm)))
    return;
  const std::string variable = entry.unless.substr(0, entry.unless.find('='));
  if (subject.system.variables.has(variable) &&
      (variable + "=").append(subject.system.variables[variable]).starts_with(entry.unless))
    return;

  std::vector<const Node*> files;
  if (!entry.package.empty()) files.push_back(find_package(entry.package, subject));
  if (!entry.library.empty()) files.push_back(find_library(entry.library, subject));
  if (std::ranges::count(files, nullptr) > 0) return;
  Finding& finding = findings.add(report::severity_named(entry.severity), entry.effect, files);
  finding.gpus = gpus;
  finding.subjects = {entry.name};
  finding.help = fmt::format("{}\nthis is {} in data/known-bad.toml, from {}", entry.remedy, entry.name, entry.source);
}

void check_known_bad_combination(const Subject& subject, Findings& findings) {
  for (const KnownBad& entry : subject.knowledge.known_bad)
    if (entry.has_condition) check_entry(entry, subject, findings);
}

}  // namespace

extern const Rule known_bad_combination{
    .id = "known-bad-combination",
    .summary = "public reports say that these versions fail on this GPU",
    .why =
        "Some bugs cannot be seen in the files: all the code is there, but it is wrong. data/known-bad.toml lists "
        "them, each with its source and date.",
    .remedy = "change to the versions that the finding recommends",
    .bad = "torch /site 2.9.1 hip=6.4\npip /site bitsandbytes 0.49.2",
    .good = "torch /site 2.9.1 hip=6.4\npip /site bitsandbytes 0.50.0",
    .check = check_known_bad_combination,
    .properties = {.warns_before_start = true},
};

}  // namespace gfxstack::check
