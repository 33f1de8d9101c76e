#pragma once

#include <algorithm>

#include "inputs/rootfs/loader.hpp"
#include "inputs/rootfs/python.hpp"
#include "inputs/rootfs/startup.hpp"

namespace gfxstack::rootfs {

// An artifact as a running container would see it.
struct System {
  // `command` replaces the image's own, as it does for `docker run`.
  System(const inventory::Inventory& taken, const std::map<std::string, std::string>& given_variables,
         const std::optional<std::vector<std::string>>& command = std::nullopt)
      : inventory(taken),
        variables(taken.artifact().config.environment, given_variables),
        startup(read_startup(taken, variables, command)),
        loader(taken.tree(), variables, *startup.folder, startup.library_folders),
        environments(find_environments(taken, variables)) {
    for (const Environment& environment : environments)
      for (const Node* folder : environment.import_folders) first_importer_.emplace(folder, &environment);
  }
  System(const System&) = delete;
  System& operator=(const System&) = delete;

  // Returns the first environment that imports from where the file lies, or null.
  const Environment* environment_of(const Node& file) const {
    const Environment* first = nullptr;
    for (const Node* folder = file.parent; folder != nullptr; folder = folder->parent)
      if (const auto found = first_importer_.find(folder); found != first_importer_.end() && found->second->holds(file))
        first = first == nullptr ? found->second : std::min(first, found->second);
    return first;
  }

  const inventory::Inventory& inventory;
  Variables variables;
  Startup startup;
  Loader loader;
  std::vector<Environment> environments;

 private:
  std::map<const Node*, const Environment*> first_importer_;
};

}  // namespace gfxstack::rootfs
