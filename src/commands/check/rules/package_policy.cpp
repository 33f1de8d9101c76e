#include <fmt/core.h>

#include <set>

#include "base/util/names.hpp"
#include "base/util/text.hpp"
#include "commands/check/rule.hpp"

namespace gfxstack::check {
namespace {

using inventory::Package;

// NAME, with `*` allowed, and optionally a range such as ">=2.1". A Python package must be one that can be imported.
std::vector<const Package*> installed(const python::Requirement& wanted, const Subject& subject) {
  std::set<const Package*> importable;
  for (const rootfs::Environment& environment : subject.system.environments)
    importable.insert(environment.distributions.begin(), environment.distributions.end());
  std::vector<const Package*> found;
  for (const Package& package : subject.inventory.packages()) {
    if (util::glob_match(wanted.name, util::normal_name(package.id.name)) &&
        (!package.is_python() || importable.contains(&package)))
      found.push_back(&package);
  }
  return found;
}

void check_package_policy(const Subject& subject, Findings& findings) {
  for (const std::string& text : subject.request.require) {
    const auto wanted = python::Requirement::parse(text);
    const std::vector<const Package*> found = installed(wanted, subject);
    if (std::ranges::any_of(found, [&](const Package* package) { return wanted.allows(package->upstream_version()); }))
      continue;
    Finding& finding =
        findings.add(Severity::error, fmt::format("{} is required, but {} is installed", text,
                                                  found.empty() ? "nothing of that name" : found[0]->title()));
    finding.package = wanted.name;
    finding.subjects = {text};
  }
  for (const std::string& text : subject.request.forbid) {
    const auto unwanted = python::Requirement::parse(text);
    for (const Package* package : installed(unwanted, subject)) {
      if (!unwanted.allows(package->upstream_version())) continue;
      std::vector<const inventory::Node*> files{package->metadata};
      std::erase(files, nullptr);
      findings.add(Severity::error, fmt::format("{} is installed, but {} is forbidden", package->title(), text), files)
          .package = package->id.name;
    }
  }
}

}  // namespace

extern const Rule package_policy{
    .id = "package-policy",
    .summary = "a package listed under `require` in [check] is missing, or one under `forbid` is installed",
    .why =
        "Dependencies come and go as package indexes change. These lists turn an unwanted change into a failed build.",
    .remedy = "change what is installed, or change the list",
    .bad = "require transformers>=5\npip /site transformers 4.57.1",
    .good = "require transformers>=5\nforbid nvidia-*\npip /site transformers 5.0.0",
    .check = check_package_policy,
    .properties = {.effect = Effect::breaks_policy},
};

}  // namespace gfxstack::check
