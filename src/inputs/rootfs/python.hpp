#pragma once

// The Python environments in a tree, and what each would import.

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "domain/python/requirement.hpp"
#include "inputs/inventory/inventory.hpp"
#include "inputs/rootfs/variables.hpp"

namespace gfxstack::rootfs {

using inventory::Node;
using inventory::Package;

// The torch that an environment imports, by its version.py.
struct Torch {
  const Node* folder = nullptr;
  const Node* version_file = nullptr;
  const Package* package = nullptr;  // null if it has no metadata
  std::string version;
  std::string hip;  // empty unless it is a ROCm build
  std::string cuda;
  std::string rocm;  // the release, which newer builds give because it is no longer HIP's version

  bool is_rocm() const { return !hip.empty(); }
};

struct Environment {
  const Node* prefix = nullptr;
  const Node* interpreter = nullptr;
  std::string version;            // "3.12", if its folders tell
  bool is_active = false;         // `python` on the PATH starts it
  std::vector<const Node*> path;  // as sys.path, less the standard library
  std::map<std::string, const Node*, std::less<>> editable_modules;
  std::vector<const Package*> distributions;  // in the order of `path`
  std::optional<Torch> torch;
  std::map<std::string, const Package*, std::less<>> distributions_by_name;  // the first of each normalised name
  std::set<const Node*> import_folders;  // those of `path` and of `editable_modules`

  // The folder of a top-level package, or null.
  const Node* find_module(std::string_view name) const;
  const Package* find_distribution(std::string_view name) const;
  // Returns the nearest folder above the file from which this environment imports, or null.
  const Node* import_folder_of(const Node& file) const;
  bool holds(const Node& file) const { return import_folder_of(file) != nullptr; }
  bool has_rocm_torch() const { return torch && torch->is_rocm(); }
};

// The active one first.
std::vector<Environment> find_environments(const inventory::Inventory& inventory, const Variables& variables);

// Returns the folders of PATH that exist, in order.
std::vector<const Node*> folders_on_path(const inventory::Tree& tree, const Variables& variables);

// The first program of that name on the PATH, and the folder in which it was found.
struct Found {
  const Node* file = nullptr;
  const Node* folder = nullptr;
};
Found find_on_path(const std::vector<std::string>& names, const inventory::Tree& tree, const Variables& variables);

}  // namespace gfxstack::rootfs
