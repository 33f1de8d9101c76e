#include "inputs/inventory/tree.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/util/names.hpp"
#include "base/util/text.hpp"

namespace gfxstack::inventory {
namespace {

using image::EntryType;

constexpr std::string_view kWhiteout = ".wh.";
constexpr std::string_view kOpaqueWhiteout = ".wh..wh..opq";
constexpr int kMostLinks = 40;  // as in Linux
constexpr std::uint32_t kDeepest = 1024;
constexpr std::size_t kMostNodes = 10'000'000;

// ".." is taken as written and stops at the root, so no name can climb out.
}  // namespace

const Facts& Node::facts() const {
  static const Facts kNone;
  return record != nullptr && record->facts ? *record->facts : kNone;
}

const Node* Node::child(std::string_view child_name) const {
  const auto found = children.find(child_name);
  return found == children.end() ? nullptr : found->second;
}

std::string Node::path() const {
  if (parent == nullptr) return "/";
  return (parent->parent == nullptr ? "" : parent->path()).append("/").append(name);
}

const Node* Tree::walk(const Node* from, std::string_view path, int& links_left) const {
  const Node* node = path.starts_with('/') ? &root() : from;
  for (const std::string_view name : util::split(path, "/")) {
    if (!node->is_folder()) return nullptr;
    if (name == ".." && node->parent != nullptr) node = node->parent;
    if (name == "." || name == "..") continue;
    node = node->child(name);
    if (node != nullptr && node->is_symlink())
      node = links_left-- > 0 ? walk(node->parent, node->record->entry.link, links_left) : nullptr;
    if (node == nullptr) return nullptr;
  }
  return node;
}

const Node* Tree::find(std::string_view path, const Node* from) const {
  int links_left = kMostLinks;
  return walk(from == nullptr ? &root() : from, path, links_left);
}

std::vector<const Node*> Tree::glob(std::string_view pattern, const Node& from) const {
  std::vector<const Node*> reached{&from};
  for (const std::string_view part : util::split(pattern, "/")) {
    std::vector<const Node*> next;
    for (const Node* folder : reached) {
      if (!util::contains(part, "*")) {
        next.push_back(find(part, folder));
        continue;
      }
      for (const auto& [name, child] : folder->children)
        if (util::glob_match(std::string(part), name)) next.push_back(find(name, folder));
    }
    std::erase(next, nullptr);
    reached = std::move(next);
  }
  return reached;
}

std::vector<const Node*> Tree::below(const Node& top) {
  std::vector<const Node*> nodes;
  for (std::vector<const Node*> pending{&top}; !pending.empty();) {
    nodes.push_back(pending.back());
    pending.pop_back();
    const auto& children = nodes.back()->children;
    std::transform(children.rbegin(), children.rend(), std::back_inserter(pending),
                   [](auto& each) { return each.second; });
  }
  return nodes;
}

Node& Tree::add_child(Node& folder, std::string_view name) {
  if (folder.depth == kDeepest)
    throw util::Error(fmt::format("its folders are nested deeper than the limit of {}", kDeepest));
  if (nodes_.size() == kMostNodes) throw util::Error(fmt::format("it has more than the limit of {} paths", kMostNodes));
  Node& node =
      nodes_.emplace_back(Node{.name = name, .parent = &folder, .touched_by = layer_, .depth = folder.depth + 1});
  folder.children[name] = &node;
  return node;
}

// Follows links, and makes what is missing, also at the end of a link that leads nowhere yet.
Node* Tree::make_folders(const Names& names) {
  std::vector<Node*> trail{&nodes_.front()};
  int links_left = kMostLinks;
  for (Names pending(names.rbegin(), names.rend()); !pending.empty();) {
    const std::string_view name = pending.back();
    pending.pop_back();
    if (name == ".." && trail.size() > 1) trail.pop_back();
    if (name == "." || name == "..") continue;
    Node& folder = *trail.back();
    const auto found = folder.children.find(name);
    Node* node = found == folder.children.end() ? nullptr : found->second;
    if (node != nullptr && node->is_symlink() && links_left-- > 0) {
      const std::string& link = node->record->entry.link;
      const Names onward = util::split(link, "/");
      pending.insert(pending.end(), onward.rbegin(), onward.rend());
      if (link.starts_with('/')) trail.resize(1);
      continue;
    }
    // As in an overlay, a folder above takes the place of a file below.
    if (node != nullptr && !node->is_folder()) remove(folder, name);
    trail.push_back(node != nullptr && node->is_folder() ? node : &add_child(folder, name));
  }
  for (Node* folder : trail) folder->touched_by = layer_;
  return trail.back();
}

void Tree::release(const Node& node) {
  for (const Node* each : below(node))
    if (each->stored != nullptr && --each->stored->names == 0) each->stored->hidden_by = layer_;
}

void Tree::remove(Node& folder, std::string_view name) {
  if (const auto gone = folder.children.extract(name)) release(*gone.mapped());
}

// A whiteout hides only what lower layers wrote, wherever it stands in its own.
void Tree::remove_lower(Node& folder, std::string_view name) {
  const auto found = folder.children.find(name);
  if (found == folder.children.end()) return;
  if (found->second->touched_by == layer_) {
    remove_lower_children(*found->second);
  } else {
    remove(folder, name);
  }
}

void Tree::remove_lower_children(Node& folder) {
  for (auto next = folder.children.begin(); next != folder.children.end();) remove_lower(folder, (next++)->first);
}

Placing Tree::place(Node& folder, std::string_view name, const FileRecord& record) {
  const auto existing = folder.children.find(name);
  if (record.entry.type == EntryType::folder && existing != folder.children.end() && existing->second->is_folder()) {
    existing->second->record = &record;
    existing->second->touched_by = layer_;
    return {existing->second};
  }
  const FileRecord* content = &record;
  Stored* stored = nullptr;
  if (record.entry.type == EntryType::file) stored = &stored_.emplace_back(Stored{.record = &record, .layer = layer_});
  if (record.entry.type == EntryType::hard_link) {
    const std::string path = util::join(util::names_in_path(record.entry.link), "/");
    const Node* home = find(util::parent_path(path));
    const Node* target = home == nullptr ? nullptr : home->child(util::base_name(path));
    if (target == nullptr || target->is_folder())
      throw util::Error(
          fmt::format("{} is a hard link to {}, which is not there", record.entry.path, record.entry.link));
    content = target->record;
    stored = target->stored;
  }
  if (stored != nullptr) ++stored->names;
  Placing placing;
  if (existing != folder.children.end())
    placing.replaced = existing->second->is_file() ? Placing::Replaced::file : Placing::Replaced::other;
  remove(folder, name);
  Node& node = add_child(folder, name);
  node.record = content;
  node.stored = stored;
  placing.node = &node;
  return placing;
}

void Tree::apply(const LayerFacts& layer, bool has_whiteouts) {
  placings_.emplace_back().reserve(layer.size());
  for (const FileRecord& record : layer) {
    Placing& placing = placings_.back().emplace_back();
    Names names = util::names_in_path(record.entry.path);
    if (names.empty()) continue;
    const std::string_view name = names.back();
    names.pop_back();
    if (!has_whiteouts || !name.starts_with(kWhiteout)) {
      placing = place(*make_folders(names), name, record);
      continue;
    }
    // The tree's own nodes are not constant; find() only hands them out so.
    auto* folder = const_cast<Node*>(find(util::join(names, "/")));
    if (folder != nullptr && name == kOpaqueWhiteout) remove_lower_children(*folder);
    if (folder != nullptr && name != kOpaqueWhiteout) remove_lower(*folder, name.substr(kWhiteout.size()));
  }
  ++layer_;
}

}  // namespace gfxstack::inventory
