#pragma once

#include <deque>
#include <string>
#include <vector>

#include "inventory/tree.hpp"

namespace gfxstack::inventory {

// `build` lists each component's files here, as NAME.list.
inline constexpr std::string_view kComponentLists = "/usr/share/gfxstack/components";

struct Package {
  image::PackageId id;
  const Node* metadata = nullptr;  // the file that names it; null for a package that was given as such

  bool is_component() const { return id.manager == "component"; }
  // Without an epoch, the packager's revision or a repacking mark.
  std::string upstream_version() const;
};

// Joins the package databases in the tree, and marks each file with its owner.
std::deque<Package> attribute_files(const Tree& tree, const std::vector<const Node*>& files,
                                    const std::vector<image::Layer>& layers);

}  // namespace gfxstack::inventory
