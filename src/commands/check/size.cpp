#include "commands/check/size.hpp"

#include <algorithm>
#include <map>

#include "base/util/text.hpp"
#include "commands/check/path_names.hpp"
#include "domain/gpu/target_text.hpp"
#include "inputs/image/saved_image.hpp"

namespace gfxstack::check {
namespace {

using inventory::Inventory;
using inventory::Node;
using inventory::Stored;

template <class Item>
void sort_largest_first(std::vector<Item>& items) {
  std::ranges::stable_sort(items, std::greater(), &Item::bytes);
}

// The deepest folder that holds two thirds of the bytes.
std::string main_folder(const std::vector<const Stored*>& files, std::uint64_t total) {
  std::map<std::string, std::uint64_t> by_parent;
  for (const Stored* file : files)
    by_parent["/" + image::member_name(util::parent_path(file->record->entry.path))] += file->record->entry.size;
  std::map<std::string_view, std::uint64_t> by_folder;
  for (const auto& [parent, bytes] : by_parent)
    for (std::string_view folder = parent; folder.size() > 1; folder = util::parent_path(folder))
      by_folder[folder] += bytes;
  std::string_view deepest = "/";
  for (const auto& [folder, bytes] : by_folder)
    if (bytes >= total - total / 3 && folder.size() > deepest.size()) deepest = folder;
  return std::string(deepest);
}

void measure_layers(const Inventory& inventory, report::Size& size) {
  for (const image::Layer& layer : inventory.artifact().layers) size.layers.push_back({layer.digest, layer.created_by});
  for (std::size_t i = 0; i < inventory.artifact().base_layers; ++i) size.layers[i].from_base = true;
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::vector<const Stored*>> hidden;
  for (const Stored& file : inventory.tree().stored()) {
    const std::uint64_t bytes = file.record->entry.size;
    (file.hidden_by ? size.dead_bytes : size.live_bytes) += bytes;
    (file.hidden_by ? size.layers[file.layer].dead_bytes : size.layers[file.layer].live_bytes) += bytes;
    if (file.hidden_by && bytes > 0) hidden[{file.layer, *file.hidden_by}].push_back(&file);
  }
  for (const auto& [layers, files] : hidden) {
    report::DeadBytes& dead = size.dead.emplace_back(report::DeadBytes{layers.first + 1, layers.second + 1});
    for (const Stored* file : files) dead.bytes += file->record->entry.size;
    dead.folder = main_folder(files, dead.bytes);
  }
  sort_largest_first(size.dead);
}

// Code counts for the target that it is for; data, such as Tensile's tables, for the target in its name.
void measure_targets(const Inventory& inventory, const gpu::Table& table, report::Size& size) {
  for (const Node* file : inventory.files()) {
    const std::vector<binary::Bundle>& bundles = file->facts().binary.gpu_code.bundles;
    for (const binary::Bundle& bundle : bundles)
      for (const binary::CodeObject& entry : bundle.entries) size.by_target[entry.target] += entry.bytes;
    if (file->record->facts || !util::contains(file->name, "gfx")) continue;
    const std::string target = target_in_path(file->name);
    if (table.find(gpu::processor_of(target)) != nullptr) size.by_target[target] += file->size();
  }
}

std::vector<report::Waste> find_duplicates(const Inventory& inventory) {
  std::map<std::pair<std::uint64_t, std::uint64_t>, std::vector<const Node*>> by_content;
  for (const Node* file : inventory.files())
    if (file->record->hash != 0) by_content[{file->size(), file->record->hash}].push_back(file);
  std::vector<report::Waste> duplicates;
  for (const auto& [content, files] : by_content) {
    if (files.size() < 2) continue;
    report::Waste& waste = duplicates.emplace_back(report::Waste{"duplicate", {}, content.first * (files.size() - 1)});
    for (const Node* file : files) waste.paths.push_back(inventory.shown_path(*file));
  }
  sort_largest_first(duplicates);
  return duplicates;
}

// A clone that was built and installed elsewhere. One with Python at its top may be an editable install or the
// application.
bool is_built_clone(const Node& folder) {
  const auto has = [&](std::string_view name) { return folder.child(name) != nullptr; };
  const bool built = (has("build") && is_build_tree(*folder.child("build"))) || has("config.status");
  const bool among_sources =
      folder.parent->name == "src" && (has("CMakeLists.txt") || has("Makefile") || has("configure"));
  return has(".git") && (built || among_sources) && !has("setup.py") && !has("pyproject.toml");
}

std::string_view leftover_kind(const Node& folder) {
  if (folder.parent == nullptr) return "";
  const std::string_view name = folder.name;
  const std::string_view parent = folder.parent->name;
  const std::string_view grandparent = folder.depth > 1 ? folder.parent->parent->name : "";
  const bool tool_cache =
      parent == ".cache" && (name == "pip" || name == "uv" || name == "ccache" || name == "sccache" || name == "bazel");
  const bool system_cache =
      grandparent == "var" && parent == "cache" && (name == "apt" || name == "dnf" || name == "yum" || name == "zypp");
  const bool conda_cache =
      name == "pkgs" && (folder.child("urls.txt") != nullptr || folder.parent->child("conda-meta") != nullptr);
  if (tool_cache || system_cache || conda_cache || name == ".ccache" || (name == "lists" && parent == "apt"))
    return "cache";
  if (is_build_tree(folder)) return "build tree";
  if (is_built_clone(folder)) return "source tree";
  if (name == ".git") return "git history";
  return name == "tmp" && (folder.depth == 1 || (folder.depth == 2 && parent == "var")) ? "temporary files" : "";
}

void find_leftovers(const Node& folder, std::vector<report::Waste>& leftovers) {
  const std::string_view kind = leftover_kind(folder);
  if (kind.empty()) {
    for (const auto& [name, child] : folder.children)
      if (!child->children.empty()) find_leftovers(*child, leftovers);
    return;
  }
  // Bytes that have a name elsewhere too, as conda and uv link them, would not be freed.
  std::map<const Stored*, std::uint32_t> names;
  std::uint64_t bytes = 0;
  for (const Node* file : inventory::Tree::below(folder))
    if (file->is_file() && file->owner() == nullptr && ++names[file->stored] == file->stored->names)
      bytes += file->size();
  if (bytes > 0) leftovers.push_back({std::string(kind), {folder.path()}, bytes});
}

}  // namespace

report::Size measure_size(const Inventory& inventory, const gpu::Table& table) {
  report::Size size;
  measure_layers(inventory, size);
  measure_targets(inventory, table, size);
  size.duplicates = find_duplicates(inventory);
  if (inventory.artifact().named_files.empty()) find_leftovers(inventory.tree().root(), size.leftovers);
  sort_largest_first(size.leftovers);
  return size;
}

bool is_worth_saving(std::uint64_t bytes, const report::Size& size) {
  constexpr std::uint64_t kNever = 10'000'000;
  constexpr std::uint64_t kAlways = 500'000'000;
  return bytes >= std::clamp((size.live_bytes + size.dead_bytes) / 20, kNever, kAlways);
}

}  // namespace gfxstack::check
