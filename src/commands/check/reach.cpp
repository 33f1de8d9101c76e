#include "commands/check/reach.hpp"

#include "base/util/text.hpp"
#include "commands/check/path_names.hpp"

namespace gfxstack::check {
namespace {

using inventory::Node;

}  // namespace

Reach::Reach(const rootfs::System& system) : system_(system) {
  const inventory::Tree& tree = system.inventory.tree();
  std::vector<const Node*> program_folders = rootfs::folders_on_path(tree, system.variables);
  program_folders.insert(program_folders.end(), system.startup.program_folders.begin(),
                         system.startup.program_folders.end());
  // Only the first program of each name can be started by that name.
  std::set<std::string_view> names;
  for (const Node* folder : program_folders)
    for (const auto& [name, entry] : folder->children)
      if (const Node* file = tree.find(name, folder); file != nullptr && file->is_file() && names.insert(name).second)
        found_.insert(file->stored);

  // A program opens its plug-ins from the library path, or from its own folder, as llama.cpp does its back ends.
  std::set<const Node*> library_folders(system.startup.library_folders.begin(), system.startup.library_folders.end());
  for (const std::string_view path : util::split(system.variables["LD_LIBRARY_PATH"], ":;"))
    library_folders.insert(tree.find(path, system.startup.folder));
  library_folders.insert(system.startup.folders_of_programs.begin(), system.startup.folders_of_programs.end());
  library_folders.erase(nullptr);
  for (const Node* folder : library_folders)
    for (const auto& [name, entry] : folder->children)
      if (const Node* file = util::contains(name, ".so") ? tree.find(name, folder) : nullptr;
          file != nullptr && file->is_file())
        found_.insert(file->stored);
  for (const std::string_view name : util::split(system.variables["LD_PRELOAD"], ": "))
    if (const Node* file = system.loader.find(name)) found_.insert(file->stored);
}

bool Reach::has(const Node& file) const {
  if (!file.is_file()) return false;
  if (is_started(file) || found_.contains(file.stored)) return true;
  const binary::Linking* linking = rootfs::linking_of(&file);
  if (linking == nullptr || !util::contains(file.name, ".so")) return false;
  const Node* by_name = system_.loader.find(linking->soname.empty() ? file.name : linking->soname);
  if (by_name != nullptr && by_name->stored == file.stored) return true;
  // An editable install or PYTHONPATH can lead into a build tree.
  const rootfs::Environment* environment = system_.environment_of(file);
  const Node* top = environment == nullptr ? nullptr : environment->import_folder_of(file);
  return top != nullptr && !is_in_build_tree(file, top) && !is_test_or_sample(file, top);
}

}  // namespace gfxstack::check
