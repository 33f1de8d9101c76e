#include "inputs/inventory/inventory.hpp"

#include <unordered_set>

#include "base/util/names.hpp"
#include "base/util/text.hpp"
#include "inputs/image/unpacked_layer.hpp"

namespace gfxstack::inventory {
namespace {

// An archive is known as an image by its first members. One that was packed by hand may have them in any order and
// under any names, and is then read as a tarball first. Returns the prefix with which to open it again, or nothing.
std::string image_prefix_for(const LayerFacts& files) {
  std::string prefix;
  for (const FileRecord& file : files) {
    const std::string_view base_name = util::base_name(file.entry.path);
    if (base_name != "manifest.json" && base_name != "oci-layout") continue;
    if (util::names_in_path(file.entry.path).size() != 1) continue;
    if (file.facts && !file.facts->setting("image").empty()) return "docker-archive:";
    if (base_name == "oci-layout") prefix = "oci-archive:";
  }
  return prefix;
}

void append(image::Artifact part, image::Artifact& whole) {
  if (whole.name.empty()) {
    whole = std::move(part);
    return;
  }
  if (whole.is_image && part.is_image)
    throw util::Error("two images cannot be judged as one tree",
                      "to judge each by itself, use `gfxstack check --each`");
  if (part.is_image) whole.config = std::move(part.config);
  whole.is_image = whole.is_image || part.is_image;
  whole.name += " " + part.name;
  if (whole.source != part.source) whole.source = "several";
  whole.digest.clear();
  whole.named_files.merge(part.named_files);
  std::ranges::move(part.layers, std::back_inserter(whole.layers));
}

}  // namespace

Inventory::Inventory(image::Artifact artifact, std::vector<std::shared_ptr<const LayerFacts>> layers, ScanCounts counts)
    : artifact_(std::move(artifact)), layers_(std::move(layers)), counts_(counts) {
  for (std::size_t i = 0; i < layers_.size(); ++i) {
    try {
      tree_.apply(*layers_[i], artifact_.layers[i].has_whiteouts);
    } catch (const util::Error& error) {
      throw error.within(artifact_.layers[i].name);
    }
  }
  std::unordered_set<const Stored*> seen;
  for (const Node* node : Tree::below(tree_.root())) {
    if (node->is_file() && node->stored->names > 1 && !seen.insert(node->stored).second) continue;
    if (node->is_file()) files_.push_back(node);
    if (node->record != nullptr && node->record->facts) notable_.push_back(node);
  }
  packages_ = attribute_files(tree_, files_, artifact_.layers);
}

bool Inventory::is_named(const Node& file) const {
  return !artifact_.named_files.empty() && artifact_.named_files.contains(file.path());
}

std::string Inventory::shown_path(const Node& node) const {
  return is_named(node) ? artifact_.named_files.at(node.path()) : node.path();
}

std::unique_ptr<Inventory> take_inventory(const std::vector<std::string>& names, const image::OpenOptions& open,
                                          const binary::ReadOptions& read, Progress& progress,
                                          const FirstReader& first_reader) try {
  Scanner scanner(read, open.cache, progress, first_reader);
  image::Artifact whole;
  std::vector<std::shared_ptr<const LayerFacts>> layers;
  for (const std::string& name : names) {
    image::Artifact part = image::open_artifact(name, open, scanner);
    std::vector<std::shared_ptr<const LayerFacts>> scanned = scanner.scan(part);
    if (const std::string prefix = part.source == "tarball" ? image_prefix_for(*scanned[0]) : ""; !prefix.empty()) {
      if (!part.layers[0].repeatable)
        throw util::Error(part.name + " is an image, but that shows only at its end", "name it as " + prefix + name);
      part = image::open_artifact(prefix + name, open, scanner);
      part.name = name;
      scanned = scanner.scan(part);
    }
    std::ranges::move(scanned, std::back_inserter(layers));
    // A lone file is the whole artifact, so its damage leaves nothing to judge.
    if (!part.named_files.empty())
      for (const FileRecord& file : *layers.back())
        if (file.facts && !file.facts->damage.empty()) throw util::Error(name + " is damaged: " + file.facts->damage);
    append(std::move(part), whole);
  }
  return std::make_unique<Inventory>(std::move(whole), std::move(layers), scanner.counts());
} catch (const image::NotReadableInPlace&) {
  image::OpenOptions streaming = open;
  streaming.reads_in_place = false;
  return take_inventory(names, streaming, read, progress, first_reader);
}

}  // namespace gfxstack::inventory
