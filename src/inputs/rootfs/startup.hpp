#pragma once

// What a container starts with. Nothing is run: scripts are searched for paths, and the paths looked up in the image.

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "inputs/inventory/inventory.hpp"
#include "inputs/rootfs/variables.hpp"

namespace gfxstack::rootfs {

struct Startup {
  const inventory::Node* folder = nullptr;   // in which the container starts
  const inventory::Node* program = nullptr;  // what the engine itself executes; null if that is not in the image
  std::set<const inventory::Stored*> files;  // all that the command line and its scripts name
  std::set<const inventory::Node*> folders_of_programs;  // that hold the programs among those files
  std::vector<const inventory::Node*> program_folders;   // that the scripts add to PATH
  std::vector<const inventory::Node*> library_folders;   // that they add to LD_LIBRARY_PATH
};

// Follows the entry point and the command through the shell scripts that they name. `command` replaces the image's own.
Startup read_startup(const inventory::Inventory& inventory, const Variables& variables,
                     const std::optional<std::vector<std::string>>& command);

}  // namespace gfxstack::rootfs
