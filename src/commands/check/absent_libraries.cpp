#include "commands/check/absent_libraries.hpp"

#include <algorithm>

#include "base/util/lists.hpp"
#include "base/util/text.hpp"
#include "commands/check/path_names.hpp"
#include "domain/catalogue/libraries.hpp"

namespace gfxstack::check {
namespace {

using inventory::Node;

std::string_view before_suffix(std::string_view name) { return name.substr(0, name.find(".so")); }

}  // namespace

const Whereabouts& AbsentLibraries::whereabouts(const std::string& needed) {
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
    util::add_once(entry->second.others, linking->soname.empty() ? std::string(node->name) : linking->soname);
  }
  return entry->second;
}

std::optional<Severity> AbsentLibraries::severity(const Run& run, const rootfs::Unresolved& missing) {
  const bool is_the_loader = util::base_name(missing.name).starts_with("ld-linux");
  if (is_provided(run, missing) || (is_the_loader && !subject_.system.loader.has_libc())) return std::nullopt;
  const Node& requester = *run.process.objects[missing.requester].file;
  const Whereabouts& found = whereabouts(missing.name);
  if (!is_complete(run)) {
    if (must_bring(missing.name, requester)) return Severity::error;
    if (found.off_path == nullptr || !subject_.inventory.artifact().is_image) return std::nullopt;
  }
  if (loading_.fabric.has(missing.name)) return Severity::warning;
  // Python code often loads a package's own libraries by path first, which cannot be seen from here.
  const bool may_be_preloaded = run.environment != nullptr && found.off_path != nullptr &&
                                requester.owner() != nullptr && found.off_path->owner() == requester.owner() &&
                                !loading_.rocm.has(missing.name);
  return may_be_preloaded ? Severity::warning : Severity::error;
}

// A root has a C library. An image without one is whole only for programs that need none.
bool AbsentLibraries::is_complete(const Run& run) const {
  const image::Artifact& artifact = subject_.inventory.artifact();
  if (subject_.system.loader.has_libc())
    return artifact.is_image || artifact.source == "folder" || artifact.source == "tarball";
  return artifact.is_image && !run.process.unresolved_names.contains("libc.so.6");
}

bool AbsentLibraries::is_provided(const Run& run, const rootfs::Unresolved& missing) const {
  if (subject_.is_provided(missing.name)) return true;
  // A mounted folder on the search path may hold anything, but a site does not supply ROCm unless it says so.
  return std::ranges::any_of(
      subject_.system.loader.folders_for(run.process, missing.requester), [&](const std::string& folder) {
        return subject_.is_provided(folder) && (!loading_.rocm.has(missing.name) || util::contains(folder, "rocm"));
      });
}

// A wheel's repair tool adds a hash to the names that it bundles, so nothing else can supply those. A wheel with its
// own HIP cannot take the rest of ROCm from the system, whose libraries would load the system's HIP.
bool AbsentLibraries::must_bring(const std::string& name, const Node& requester) const {
  if (requester.owner() == nullptr || !requester.owner()->is_python()) return false;
  if (catalogue::library_stem(name) != name.substr(0, name.find('.'))) return true;
  return loading_.rocm.has(name) && known_.at(name).off_path == nullptr &&
         std::ranges::any_of(subject_.code.runtimes(),
                             [&](const HipRuntime& runtime) { return runtime.library->owner() == requester.owner(); });
}

}  // namespace gfxstack::check
