#include <fmt/core.h>

#include <map>

#include "base/util/text.hpp"
#include "commands/check/rule.hpp"

namespace gfxstack::check {
namespace {

using inventory::Node;
using util::Version;

// Where only the major release is known, only that is compared.
bool same_release(const Version& a, const Version& b) {
  const std::string first = release_name(a) + ".";
  const std::string second = release_name(b) + ".";
  return first.starts_with(second) || second.starts_with(first);
}

void check_torch(const rootfs::Environment& environment, const Subject& subject, Findings& findings) {
  const Version built_for(environment.torch->hip);
  const HipRuntime* loaded = runtime_in(subject.stack.run_of_torch(environment), subject.code.runtimes());
  if (loaded != nullptr && !loaded->hip.empty() && !same_release(loaded->hip, built_for)) {
    findings.add(Severity::warning,
                 fmt::format("torch {} was built for ROCm {}, but would load {}, of {}", environment.torch->version,
                             built_for.major_minor(), loaded->library->path(), release_name(loaded->hip)),
                 {loaded->library});
    return;
  }
  // A wheel with its own ROCm beside the system's is common, and works until something is compiled against the other.
  for (const HipRuntime& other : subject.code.runtimes()) {
    if (other.hip.empty() || environment.holds(*other.library) || same_release(other.hip, built_for)) continue;
    findings.add(other.hip.part(0) == built_for.part(0) ? Severity::note : Severity::warning,
                 fmt::format("torch {} is for ROCm {}, but the system has {}, which extensions built here would use",
                             environment.torch->version, built_for.major_minor(), release_name(other.hip)),
                 {other.library});
    return;
  }
}

// Debian's libraries are of several releases by design, so only AMD's own folders are compared.
void check_installations(const Subject& subject, Findings& findings) {
  constexpr std::string_view kPrefix = "rocm-";
  std::map<std::string, const Node*> by_release;
  for (const Node* folder : subject.inventory.tree().glob("opt/rocm-*", subject.inventory.tree().root())) {
    const Version release(folder->name.substr(std::min(folder->name.size(), kPrefix.size())));
    if (!release.empty() && !subject.inventory.tree().glob("lib/lib*.so*", *folder).empty())
      by_release.emplace(release.major_minor(), folder);
  }
  if (by_release.size() < 2) return;
  std::vector<const Node*> folders;
  std::vector<std::string> paths;
  for (const auto& [release, folder] : by_release) {
    folders.push_back(folder);
    paths.push_back(folder->path());
  }
  findings.add(Severity::warning,
               "libraries of several ROCm releases are installed, in " + util::join_words(paths, "and"), folders);
}

void check_mixed_rocm(const Subject& subject, Findings& findings) {
  check_installations(subject, findings);
  for (const rootfs::Environment& environment : subject.system.environments)
    if (environment.has_rocm_torch()) check_torch(environment, subject, findings);
}

}  // namespace

extern const Rule mixed_rocm{
    .id = "mixed-rocm",
    .summary = "parts of the stack come from different ROCm releases",
    .why =
        "Libraries are tested only with their own release, and which copy is loaded comes to depend on search paths "
        "and the order of imports.",
    .remedy = "take the base image, the packages and the wheels from one release",
    .bad = "torch /site 2.9.1 hip=6.4.43484\n/opt/rocm/lib/libamdhip64.so.7.2.53211 elf",
    .good = "torch /site 2.11.0 hip=7.2.53211\n/opt/rocm/lib/libamdhip64.so.7.2.53211 elf",
    .check = check_mixed_rocm,
};

}  // namespace gfxstack::check
