#pragma once

#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "inputs/image/open.hpp"
#include "inputs/inventory/packages.hpp"
#include "inputs/inventory/scanner.hpp"
#include "inputs/inventory/tree.hpp"

namespace gfxstack::inventory {

// An artifact's files, packages and GPU code.
class Inventory {
 public:
  // One LayerFacts for each of the artifact's layers.
  Inventory(image::Artifact artifact, std::vector<std::shared_ptr<const LayerFacts>> layers, ScanCounts counts = {});

  const image::Artifact& artifact() const { return artifact_; }
  const std::vector<std::shared_ptr<const LayerFacts>>& layers() const { return layers_; }
  const Tree& tree() const { return tree_; }
  const std::deque<Package>& packages() const { return packages_; }
  const ScanCounts& counts() const { return counts_; }
  // Regular files, each under the first of its names.
  const std::vector<const Node*>& files() const { return files_; }
  // Whatever has facts or could not be read: a subset of files(), and folders that could not be listed.
  const std::vector<const Node*>& notable() const { return notable_; }

  // Whether the user named this very file.
  bool is_named(const Node& file) const;
  // As seen from inside the artifact; a lone file keeps the path that it was given by.
  std::string shown_path(const Node& node) const;

 private:
  image::Artifact artifact_;
  std::vector<std::shared_ptr<const LayerFacts>> layers_;
  ScanCounts counts_;
  Tree tree_;
  std::vector<const Node*> files_;
  std::vector<const Node*> notable_;
  std::deque<Package> packages_;
};

// Several artifacts make one tree, as if installed in order.
std::unique_ptr<Inventory> take_inventory(const std::vector<std::string>& names, const image::OpenOptions& open,
                                          const binary::ReadOptions& read, Progress& progress,
                                          const FirstReader& first_reader = {});

}  // namespace gfxstack::inventory
