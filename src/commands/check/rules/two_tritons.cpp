#include <fmt/core.h>

#include <set>

#include "base/util/text.hpp"
#include "commands/check/rule.hpp"
#include "commands/check/triton.hpp"

namespace gfxstack::check {
namespace {

using inventory::Node;
using inventory::Package;

// Patching a file or two is common. More than that, or the compiler itself, means that another Triton was here.
constexpr std::size_t kMostPatchedFiles = 3;

// Why the folder is not what the distribution installed, or nothing.
std::string splice(const Package& package, const Node& module, const inventory::Tree& tree) {
  const Node* start = module.child("__init__.py");
  const std::string_view stated = start == nullptr ? "" : start->facts().setting("__version__");
  if (!stated.empty() && util::Version(stated).major_minor() != util::Version(package.id.version).major_minor())
    return fmt::format("its __init__.py is of version {}", stated);
  const inventory::PackageRecord* record = package.record();
  std::size_t changed = 0;
  for (std::size_t i = 0; record != nullptr && i < record->files.size(); ++i) {
    const std::string& path = record->files[i];
    // Deleting the back end for NVIDIA's cards only saves space.
    if (!path.starts_with("triton/") || util::contains(path, "/nvidia/")) continue;
    const Node* file = tree.find(path, package.site());
    const bool essential = path == "triton/__init__.py" || path.ends_with("/libtriton.so");
    if (file == nullptr && essential) return path + " is gone";
    const bool differs = file != nullptr && record->claims[i].size && file->size() != record->claims[i].size;
    // Stripping makes a library smaller. A new search path makes it a little larger, and some wheels get one after
    // their RECORD was written.
    if (differs && essential && (path.ends_with(".py") || file->size() - file->size() / 100 > record->claims[i].size))
      return path + " is not the file that it installed";
    if (path.ends_with(".py") && (file == nullptr || differs)) ++changed;
  }
  return changed > kMostPatchedFiles ? fmt::format("{} of its files are gone or replaced", changed) : "";
}

void check_two_tritons(const Subject& subject, Findings& findings) {
  std::set<const Package*> seen;
  for (const rootfs::Environment& environment : subject.system.environments) {
    const std::vector<const Package*> tritons = tritons_of(environment, subject.knowledge.torch_family);
    if (tritons.empty() || !seen.insert(tritons[0]).second) continue;
    std::vector<const Node*> files;
    std::vector<std::string> titles;
    for (const Package* triton : tritons) {
      files.push_back(triton->metadata);
      titles.push_back(triton->title());
    }
    const Node& site = *tritons[0]->site();
    if (tritons.size() > 1) {
      findings.add(Severity::error,
                   fmt::format("{} are installed over each other in {}", util::join_words(titles, "and"), site.path()),
                   files);
      continue;
    }
    const Node* module = site.child("triton");
    if (const std::string reason = splice(*tritons[0], module != nullptr ? *module : site, subject.inventory.tree());
        !reason.empty())
      findings.add(Severity::error,
                   fmt::format("{} in {} is mixed with files of another Triton: {}", titles[0], site.path(), reason),
                   files);
  }
}

}  // namespace

extern const Rule two_tritons{
    .id = "two-tritons",
    .summary = "two Triton packages share one folder, or files of two are mixed in it",
    .why =
        "triton, triton-rocm and pytorch-triton-rocm all install `triton/`. The later one overwrites part of the "
        "other, and uninstalling either removes files of both. Nothing complains until a kernel is compiled.",
    .remedy = "uninstall them all, delete the folder, and install the one that torch requires, in one step",
    .bad = "pip /site triton 3.6.0\npip /site pytorch-triton-rocm 3.5.1",
    .good = "pip /site pytorch-triton-rocm 3.5.1",
    .check = check_two_tritons,
};

}  // namespace gfxstack::check
