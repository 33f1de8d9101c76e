#include "commands/slim/plan.hpp"

#include <algorithm>
#include <unordered_set>

#include "commands/slim/useless_files.hpp"
#include "inputs/binary/thin_file.hpp"

namespace gfxstack::slim {
namespace {

using inventory::Inventory;
using inventory::Node;
using inventory::Stored;

// A base layer is shared with other images. That is worth more than the few files that its successors replace.
bool is_worth_a_new_digest(const report::LayerSize& layer) {
  constexpr std::uint64_t kAlways = 10'000'000;
  return layer.dead_bytes >= std::min(kAlways, (layer.live_bytes + layer.dead_bytes) / 100);
}

// A hard link would dangle if its layer were kept and its target's were not.
std::unordered_set<const Stored*> linked_from_other_layers(const Inventory& inventory) {
  std::unordered_set<const Stored*> linked;
  for (std::size_t layer = 0; layer < inventory.layers().size(); ++layer)
    for (const inventory::Placing& placing : inventory.tree().placings(layer))
      if (placing.node != nullptr && placing.node->is_file() && placing.node->stored->layer != layer)
        linked.insert(placing.node->stored);
  return linked;
}

// Empty if nothing does.
std::string what_forbids_thinning(const Node& file, const Wanted& wanted) {
  const binary::GpuCode& code = file.facts().binary.gpu_code;
  return wanted.wants_some_of(code) ? binary::obstacle_to_thinning(code) : "it has no code for the chosen GPUs";
}

// Python takes even an empty .dist-info folder for a distribution.
void drop_if_emptied(const Node& folder, Plan& plan) {
  for (const auto& [name, child] : folder.children)
    if (child->is_folder()) drop_if_emptied(*child, plan);
  if (std::ranges::all_of(folder.children, [&](const auto& child) { return plan.drops(*child.second); }))
    plan.dropped_others.emplace(&folder, Kind::device_wheel);
}

void plan_bundles(const Inventory& inventory, Depth depth, Plan& plan) {
  for (const Node* file : inventory.notable()) {
    if (!file->is_file() || plan.changes.contains(file->stored)) continue;
    const binary::GpuCode& code = file->facts().binary.gpu_code;
    const std::string path = inventory.shown_path(*file);
    if (!file->facts().damage.empty()) plan.unchanged.push_back({path, "it cannot be read: " + file->facts().damage});
    const std::uint64_t bytes = plan.wanted.unwanted_bytes(code);
    if (code.bundles.empty() || (plan.wanted.wants_some_of(code) && (bytes == 0 || depth == Depth::data))) continue;
    if (const std::string reason = what_forbids_thinning(*file, plan.wanted); !reason.empty()) {
      plan.unchanged.push_back({path, reason});
    } else {
      plan.changes[file->stored] = {Kind::bundles, bytes, path};
    }
  }
}

}  // namespace

bool is_in_tree(const Node& node) {
  return node.parent == nullptr || (node.parent->child(node.name) == &node && is_in_tree(*node.parent));
}

Plan::Plan(const check::Subject& input, Depth depth) : subject(input), wanted(input) {
  const Inventory& inventory = subject.inventory;
  const std::unordered_set<const Stored*> pinned = linked_from_other_layers(inventory);
  for (const auto& [node, kind] : find_useless_files(subject, wanted, depth)) {
    if (node->is_symlink()) dropped_others.emplace(node, kind);
    if (node->is_file() && !pinned.contains(node->stored)) changes[node->stored] = {kind, node->size()};
  }
  for (const inventory::Package& package : inventory.packages())
    if (package.is_python() && drops(*package.metadata)) drop_if_emptied(*package.metadata->parent, *this);
  plan_bundles(inventory, depth, *this);

  std::unordered_set<std::uint32_t> changing_layers;
  for (const auto& [file, change] : changes) changing_layers.insert(file->layer);
  for (const Stored& file : inventory.tree().stored())
    if (file.hidden_by && !pinned.contains(&file) &&
        (changing_layers.contains(file.layer) || !inventory.artifact().layers[file.layer].stored ||
         (subject.size.layers[file.layer].dead_bytes > 0 && is_worth_a_new_digest(subject.size.layers[file.layer]))))
      changes[&file] = {Kind::dead, file.record->entry.size};
}

const Change* Plan::change_of(const Node& node) const {
  const auto found = changes.find(node.stored);
  return found == changes.end() ? nullptr : &found->second;
}

bool Plan::drops(const Node& node) const {
  const Change* change = change_of(node);
  return change != nullptr ? change->kind != Kind::bundles : dropped_others.contains(&node);
}

std::vector<Saving> Plan::savings() const {
  std::map<std::pair<std::string, Kind>, Saving> totals;
  for (const auto& [file, change] : changes) {
    const std::string package = file->owner == nullptr ? "" : file->owner->id.name;
    Saving& total = totals.try_emplace({package, change.kind}, Saving{package, change.kind}).first->second;
    ++total.files;
    total.bytes += change.bytes;
  }
  std::vector<Saving> sorted;
  sorted.reserve(totals.size());
  for (const auto& [key, total] : totals) sorted.push_back(total);
  std::ranges::stable_sort(sorted, std::greater(), &Saving::bytes);
  return sorted;
}

std::vector<Dropped> Plan::dropped() const {
  std::vector<Dropped> all;
  for (std::size_t layer = 0; layer < subject.inventory.layers().size(); ++layer) {
    for (const inventory::Placing& placing : subject.inventory.tree().placings(layer)) {
      if (placing.node == nullptr || placing.node->is_folder() || !drops(*placing.node)) continue;
      const Change* change = change_of(*placing.node);
      all.push_back({placing.node->path(), change != nullptr ? change->kind : dropped_others.at(placing.node),
                     placing.node->size()});
    }
  }
  std::ranges::stable_sort(all, {}, &Dropped::path);
  return all;
}

}  // namespace gfxstack::slim
