#include <fmt/core.h>

#include <set>

#include "base/util/text.hpp"
#include "base/util/version.hpp"
#include "commands/check/load_problems.hpp"

namespace gfxstack::check {
namespace {

using inventory::Node;

util::Version number_in(const std::string& version) { return util::Version(version.substr(version.rfind('_') + 1)); }

// Of those in the same series as `like`: GLIBCXX_3.4.29 for GLIBCXX_3.4.30.
template <class Versions>
std::string newest(const Versions& versions, const std::string& like) {
  std::string best;
  for (const std::string& version : versions)
    if (version.starts_with(like.substr(0, like.rfind('_') + 1)) &&
        (best.empty() || number_in(version) > number_in(best)))
      best = version;
  return best;
}

void check_symbol_version(const Subject& subject, Findings& findings) {
  struct Lack {
    LoadProblem problem;
    std::set<std::string> versions;
  };
  std::map<const Node*, Lack> by_provider;
  for (const Run& run : subject.stack.runs()) {
    for (const rootfs::Object& object : std::span(run.process.objects).subspan(run.first)) {
      for (const binary::VersionNeed& need : object.linking().needed_versions) {
        const rootfs::Object* provider = run.process.find(need.library);
        // The loader only complains of a library that has no versions at all.
        if (provider == nullptr || provider->linking().defined_versions.empty() ||
            std::ranges::count(provider->linking().defined_versions, need.version) > 0)
          continue;
        by_provider[provider->file].problem.add(run, *object.file);
        by_provider[provider->file].versions.insert(need.version);
      }
    }
  }
  for (const auto& [provider, lack] : by_provider) {
    const std::string wanted = newest(lack.versions, *lack.versions.rbegin());
    const std::string have = newest(rootfs::linking_of(provider)->defined_versions, wanted);
    Finding& finding = lack.problem.report(
        fmt::format("{} version {}, but the {} that would be loaded {}", lack.problem.who(subject, "need"), wanted,
                    provider->path(), have.empty() ? "lacks it" : "ends at " + have),
        findings);
    finding.subjects.assign(lack.versions.begin(), lack.versions.end());
    const Node* other = subject.system.loader.find(rootfs::linking_of(provider)->soname);
    if (other != nullptr && std::ranges::count(rootfs::linking_of(other)->defined_versions, wanted) > 0)
      finding.help = fmt::format("update or delete that copy; {} has the version", other->path());
  }
}

}  // namespace

extern const Rule symbol_version{
    .id = "symbol-version",
    .summary = "a file needs a newer C or C++ library than the one that would be loaded",
    .why =
        "The dynamic loader refuses to load the file. Python often hides that error behind another, such as a missing "
        "module. In a conda environment, conda's libstdc++ is loaded before the system's.",
    .remedy = "build it on a base as old as this one, or update the library",
    .bad =
        "/app program code=gfx942 needs=libstdc++.so.6 uses=libstdc++.so.6@GLIBCXX_3.4.30\n/usr/lib/libstdc++.so.6 "
        "defines=GLIBCXX_3.4.29",
    .good =
        "/app program code=gfx942 needs=libstdc++.so.6 uses=libstdc++.so.6@GLIBCXX_3.4.29\n/usr/lib/libstdc++.so.6 "
        "defines=GLIBCXX_3.4.29",
    .check = check_symbol_version,
};

}  // namespace gfxstack::check
