#pragma once

#include <deque>
#include <string>
#include <vector>

#include "inputs/inventory/tree.hpp"

namespace gfxstack::inventory {

// `build` lists each component's files here, as NAME.list.
inline constexpr std::string_view kComponentLists = "/usr/share/gfxstack/components";

struct Package {
  image::PackageId id;
  const Node* metadata = nullptr;  // the file that names it; null for a package that was given as such

  std::string title() const { return id.name + " " + id.version; }
  bool is_component() const { return id.manager == "component"; }
  // Of a Python distribution: the folder in which it is installed, its RECORD if it has one, and what it requires.
  const Node* site() const {
    return metadata->name.ends_with(".egg-info") ? metadata->parent : metadata->parent->parent;
  }
  const PackageRecord* record() const;
  const std::vector<std::string>& requirements() const { return metadata->facts().packages.at(0).requirements; }
  bool is_python() const { return id.manager == "python" && metadata != nullptr; }
  // Without an epoch, the packager's revision or a repacking mark.
  std::string upstream_version() const;
};

// Joins the package databases in the tree, and marks each file with its owner.
std::deque<Package> attribute_files(const Tree& tree, const std::vector<const Node*>& files,
                                    const std::vector<image::Layer>& layers);

}  // namespace gfxstack::inventory
