#include <fmt/core.h>

#include <map>
#include <set>

#include "base/util/text.hpp"
#include "commands/check/rule.hpp"

namespace gfxstack::check {
namespace {

using inventory::Node;
using util::Version;

// Where only the major release is known, only that is compared.
bool same_release(const Version& a, const Version& b) {
  return a.part(0) == b.part(0) && (!is_exact(a) || !is_exact(b) || a.part(1) == b.part(1));
}

void check_torch(const rootfs::Environment& environment, const Subject& subject, Findings& findings) {
  const catalogue::HipHistory& history = subject.knowledge.hip;
  const Version built_for(environment.torch->hip);
  const std::string release = release_of(*environment.torch, history);
  const HipRuntime* loaded = runtime_in(subject.stack.run_of_torch(environment), subject.code.runtimes());
  if (loaded != nullptr && !loaded->hip.empty() && !same_release(loaded->hip, built_for)) {
    findings.add(Severity::warning,
                 fmt::format("torch {} was built for ROCm {}, but would load {}, of {}", environment.torch->version,
                             release, loaded->library->path(), release_name(loaded->hip, history)),
                 {loaded->library});
    return;
  }
  // A wheel with its own ROCm beside the system's is common, and works until something is compiled against the other.
  for (const HipRuntime& other : subject.code.runtimes()) {
    if (other.hip.empty() || environment.holds(*other.library) || same_release(other.hip, built_for)) continue;
    findings.add(other.hip.part(0) == built_for.part(0) ? Severity::note : Severity::warning,
                 fmt::format("torch {} is for ROCm {}, but the system has {}, which extensions built here would use",
                             environment.torch->version, release, release_name(other.hip, history)),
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

// Returns the folder of the installation that a library is from. Old releases have a folder for each project in it.
const Node* tree_of(const Node& library) {
  for (const Node* folder = library.parent; folder != nullptr; folder = folder->parent)
    if (folder->depth == 2 && folder->name.starts_with("rocm")) return folder;
  return library.parent;
}

// HIP calls HSA and comgr through interfaces that are not kept stable.
void check_processes(const Subject& subject, Findings& findings) {
  std::set<const Node*> reported;
  for (const Run& run : subject.stack.runs()) {
    const HipRuntime* hip = run.role.is_needed() ? runtime_in(&run, subject.code.runtimes()) : nullptr;
    if (hip == nullptr) continue;
    const rootfs::Object& loaded = run.process.objects[run.process.by_file.at(hip->library->stored)];
    std::vector<const Node*> files{loaded.file};
    std::vector<std::string> paths;
    for (const std::string& name : loaded.linking().needed) {
      const std::string_view stem = catalogue::library_stem(name);
      const rootfs::Object* part = run.process.find(name);
      if ((stem != "libhsa-runtime64" && stem != "libamd_comgr") || part == nullptr || part->origin == loaded.origin ||
          tree_of(*part->file) == tree_of(*loaded.file) || !reported.insert(part->file).second)
        continue;
      files.push_back(part->file);
      paths.push_back(part->file->path());
    }
    if (!paths.empty())
      findings.add(Severity::warning,
                   fmt::format("{} would be loaded with {}, from another ROCm installation", loaded.file->path(),
                               util::join_words(paths, "and")),
                   files, "put the folder of one installation first on the search path, and take the other off it");
  }
}

void check_mixed_rocm(const Subject& subject, Findings& findings) {
  check_processes(subject, findings);
  check_installations(subject, findings);
  for (const rootfs::Environment& environment : subject.system.environments)
    if (environment.has_rocm_torch()) check_torch(environment, subject, findings);
}

}  // namespace

extern const Rule mixed_rocm{
    .id = "mixed-rocm",
    .summary = "parts of the stack come from different ROCm releases",
    .why =
        "Libraries are tested only with their own release, and which copy gets loaded depends on search paths and the "
        "order of imports.",
    .remedy = "take the base image, the packages and the wheels from one release",
    .bad = "torch /site 2.9.1 hip=6.4.43484\n/opt/rocm/lib/libamdhip64.so.7.2.53211 elf",
    .good = "torch /site 2.11.0 hip=7.2.53211\n/opt/rocm/lib/libamdhip64.so.7.2.53211 elf",
    .check = check_mixed_rocm,
};

}  // namespace gfxstack::check
