#include <fmt/core.h>

#include "base/util/text.hpp"
#include "commands/check/load_problems.hpp"
#include "commands/check/path_names.hpp"
#include "domain/catalogue/libraries.hpp"

namespace gfxstack::check {
namespace {

using inventory::Node;

struct Whereabouts {
  const Node* off_path = nullptr;   // a file of the very name
  std::vector<std::string> others;  // other major versions
};

std::string_view before_suffix(std::string_view name) { return name.substr(0, name.find(".so")); }

class Judge {
 public:
  explicit Judge(const Subject& subject) : subject_(subject), loading_(subject.knowledge.loading) {}

  const Whereabouts& whereabouts(const std::string& needed) {
    const auto [entry, is_new] = known_.try_emplace(needed);
    if (!is_new) return entry->second;
    if (known_.size() == 1)
      for (const Node* node : inventory::Tree::below(subject_.inventory.tree().root()))
        if (util::contains(node->name, ".so")) by_stem_[before_suffix(node->name)].push_back(node);
    const std::string_view name = util::base_name(needed);
    const auto alike = by_stem_.find(before_suffix(name));
    if (alike == by_stem_.end()) return entry->second;
    for (const Node* node : alike->second) {
      const binary::Linking* linking = rootfs::linking_of(subject_.inventory.tree().find(node->name, node->parent));
      if (linking == nullptr || is_in_build_tree(*node)) continue;
      if (node->name == name && entry->second.off_path == nullptr) entry->second.off_path = node;
      const std::string other = linking->soname.empty() ? std::string(node->name) : linking->soname;
      if (std::ranges::count(entry->second.others, other) == 0) entry->second.others.push_back(other);
    }
    return entry->second;
  }

  // Nothing if it is no fault.
  std::optional<Severity> severity(const Run& run, const rootfs::Unresolved& missing) {
    const bool is_the_loader = util::base_name(missing.name).starts_with("ld-linux");
    if (is_provided(run, missing) || (is_the_loader && !subject_.system.loader.has_libc())) return std::nullopt;
    const Node& requester = *run.process.objects[missing.requester].file;
    const Whereabouts& found = whereabouts(missing.name);
    if (!is_complete(run)) {
      // A wheel's repair tool adds a hash to the names that it bundles, so nothing else can supply those.
      const bool is_private = catalogue::library_stem(missing.name) != missing.name.substr(0, missing.name.find('.'));
      if (is_private && requester.owner() != nullptr && requester.owner()->is_python()) return Severity::error;
      if (found.off_path == nullptr || !subject_.inventory.artifact().is_image) return std::nullopt;
    }
    if (loading_.fabric.has(missing.name)) return Severity::warning;
    // Python code often loads a package's own libraries by path first, which cannot be seen from here.
    const bool may_be_preloaded = run.environment != nullptr && found.off_path != nullptr &&
                                  requester.owner() != nullptr && found.off_path->owner() == requester.owner() &&
                                  !loading_.rocm.has(missing.name);
    return may_be_preloaded ? Severity::warning : Severity::error;
  }

 private:
  // A root has a C library. An image without one is whole only for programs that need none.
  bool is_complete(const Run& run) const {
    if (subject_.system.loader.has_libc())
      return subject_.inventory.artifact().is_image || subject_.inventory.artifact().source == "folder" ||
             subject_.inventory.artifact().source == "tarball";
    return subject_.inventory.artifact().is_image && !run.process.unresolved_names.contains("libc.so.6");
  }

  bool is_provided(const Run& run, const rootfs::Unresolved& missing) const {
    if (subject_.is_provided(missing.name)) return true;
    // A mounted folder on the search path may hold anything, but a site does not supply ROCm unless it says so.
    return std::ranges::any_of(
        subject_.system.loader.folders_for(run.process, missing.requester), [&](const std::string& folder) {
          return subject_.is_provided(folder) && (!loading_.rocm.has(missing.name) || util::contains(folder, "rocm"));
        });
  }

  const Subject& subject_;
  const catalogue::Loading& loading_;
  std::map<std::string_view, std::vector<const Node*>, std::less<>> by_stem_;
  std::map<std::string, Whereabouts> known_;
};

void report(const std::string& name, const LoadProblem& problem, const Whereabouts& found, const Subject& subject,
            Findings& findings) {
  std::string state = "is not there";
  std::string help = "install it, or rebuild against what is there";
  if (found.off_path != nullptr) {
    const std::string folder = found.off_path->parent->path();
    state = fmt::format("is in {}, where the loader does not look", folder);
    help = fmt::format("add {} to LD_LIBRARY_PATH, or to /etc/ld.so.conf.d and run ldconfig, or link with an RPATH",
                       folder);
  } else if (!found.others.empty()) {
    state = "is there only as " + util::join_words(found.others, "and");
    help = "rebuild it against the version that is installed, or install the one that it was built for";
  }
  if (subject.knowledge.loading.fabric.has(name) && found.off_path == nullptr)
    help = "if the host mounts it, say so with --site, `provided` under [check], or the label gfxstack.provided";
  Finding& finding = findings.add(
      problem.severity, fmt::format("{} {}, which {}", problem.who(subject, "need"), name, state), problem.files);
  finding.help = help;
  finding.subjects = {name};
}

void check_library_not_found(const Subject& subject, Findings& findings) {
  Judge judge(subject);
  std::map<std::string, LoadProblem> problems;
  for (const Run& run : subject.stack.runs()) {
    if (is_cuda_extension(run, subject.knowledge.loading)) continue;
    for (const rootfs::Unresolved& missing : run.process.unresolved)
      if (const auto severity = missing.requester < run.first ? std::nullopt : judge.severity(run, missing))
        problems[missing.name].add(run, *run.process.objects[missing.requester].file, *severity);
  }
  for (const auto& [name, problem] : problems) report(name, problem, judge.whereabouts(name), subject, findings);
}

}  // namespace

extern const Rule library_not_found{
    .id = "library-not-found",
    .summary = "the GPU stack needs a shared library that the loader would not find",
    .why =
        "The program does not start, or the import fails. The library may be absent, off the search path, or there in "
        "another major version.",
    .remedy = "install it, add its folder to the search path, or rebuild against the ROCm that is there",
    .bad = "/opt/app/copy program needs=libamdhip64.so.7\n/opt/rocm/lib/libamdhip64.so.7 elf",
    .good = "/opt/app/copy program needs=libamdhip64.so.7 runpath=/opt/rocm/lib\n/opt/rocm/lib/libamdhip64.so.7 elf",
    .check = check_library_not_found,
};

}  // namespace gfxstack::check
