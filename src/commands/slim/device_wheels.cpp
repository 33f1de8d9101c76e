#include "commands/slim/device_wheels.hpp"

#include <algorithm>
#include <set>
#include "base/util/names.hpp"
#include "domain/python/device_wheels.hpp"
#include "domain/python/requirement.hpp"

namespace gfxstack::slim {
namespace {

using inventory::Node;
using inventory::Package;
using Packages = std::vector<const Package*>;

bool is_required_by(const Package& wheel, const Packages& others) {
  const std::string name = util::normal_name(wheel.id.name);
  return std::ranges::any_of(others, [&](const Package* other) {
    return std::ranges::any_of(other->requirements(), [&](const std::string& line) {
      const auto requirement = python::Requirement::parse(line);
      return requirement.name == name && requirement.extra().empty();
    });
  });
}

// Moves what the staying packages require over to them, until nothing more moves.
void keep_what_is_required(Packages& leaving, Packages& staying) {
  while (true) {
    const auto required =
        std::ranges::find_if(leaving, [&](const Package* each) { return is_required_by(*each, staying); });
    if (required == leaving.end()) return;
    staying.push_back(*required);
    leaving.erase(required);
  }
}

void add_files(const Packages& leaving, const Packages& staying, const inventory::Tree& tree,
               std::vector<const Node*>& files) {
  std::set<const Node*> going;
  for (const Package* wheel : leaving) {
    for (const std::string& path : wheel->record()->files)
      // A RECORD can name any path, but only the wheel's own folder is trusted to it.
      if (const Node* file = tree.find(path, wheel->site());
          file != nullptr && file->is_file() &&
          file->path().starts_with((util::Path(wheel->site()->path()) / "").string()))
        going.insert(file);
    for (const Node* file : inventory::Tree::below(*wheel->metadata->parent))
      if (file->is_file()) going.insert(file);
  }
  for (const Package* package : staying)
    if (package->record() != nullptr)
      for (const std::string& path : package->record()->files) going.erase(tree.find(path, package->site()));
  files.insert(files.end(), going.begin(), going.end());
}

}  // namespace

std::vector<const Node*> files_of_others_device_wheels(const check::Subject& subject, const Wanted& wanted) {
  const std::vector<std::string> processors = wanted.processors();
  Packages leaving;
  Packages staying;
  for (const Package& package : subject.inventory.packages()) {
    if (!package.is_python()) continue;
    const bool goes = package.record() != nullptr && package.metadata->parent->name.ends_with(".dist-info") &&
                      python::is_device_wheel_of_others(util::normal_name(package.id.name), processors);
    (goes ? leaving : staying).push_back(&package);
  }
  keep_what_is_required(leaving, staying);
  std::vector<const Node*> files;
  if (!leaving.empty()) add_files(leaving, staying, subject.inventory.tree(), files);
  return files;
}

}  // namespace gfxstack::slim
