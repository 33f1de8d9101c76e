#include "commands/slim/build_files.hpp"

#include <algorithm>

#include "base/util/lists.hpp"
#include "base/util/text.hpp"

namespace gfxstack::slim {
namespace {

struct BuildFileGroup {
  std::vector<std::string> paths;
  bool is_needed = false;
};

std::vector<BuildFileGroup> build_file_groups(const check::Subject& subject) {
  std::vector<std::string> all;
  for (const inventory::Node* file : subject.inventory.files()) all.push_back(file->path());
  return subject.request.data.load("build-files.toml", [&](const util::Value& document) {
    std::vector<BuildFileGroup> groups;
    for (const auto& [name, row] : document.object()) {
      const std::vector<std::string> users = row["needed_by"].strings();
      const bool is_needed =
          (row["needed_by_any_compiler"].flag() && !subject.code.compilers().empty()) ||
          std::ranges::any_of(all, [&](const std::string& path) { return util::matches_any(users, path); });
      groups.push_back({row["paths"].strings(), is_needed});
    }
    return groups;
  });
}

}  // namespace

std::vector<const inventory::Node*> find_build_files(const check::Subject& subject,
                                                     const std::vector<const inventory::Node*>& nodes) {
  const std::vector<BuildFileGroup> groups = build_file_groups(subject);
  std::vector<const inventory::Node*> found;
  for (const inventory::Node* node : nodes) {
    if (node->is_folder() || node->name.ends_with(".so") || util::contains(node->name, ".so.")) continue;
    const std::string path = node->path();
    const auto group =
        std::ranges::find_if(groups, [&](const BuildFileGroup& each) { return util::matches_any(each.paths, path); });
    if (group != groups.end() && !group->is_needed) found.push_back(node);
  }
  return found;
}

}  // namespace gfxstack::slim
