#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "inputs/inventory/facts.hpp"

namespace gfxstack::inventory {

struct Package;

// One regular file's bytes, however many names they have.
struct Stored {
  const FileRecord* record = nullptr;
  std::uint32_t layer = 0;                 // that wrote them, from 0
  std::optional<std::uint32_t> hidden_by;  // the layer that took their last name
  std::uint32_t names = 0;
  const Package* owner = nullptr;
};

struct Node {
  std::string_view name;
  const Node* parent = nullptr;
  const FileRecord* record = nullptr;  // null for a folder that no layer lists; a hard link has its target's
  Stored* stored = nullptr;            // of a regular file
  std::map<std::string_view, Node*> children;
  std::uint32_t touched_by = 0;  // the last layer that wrote it or anything below it
  std::uint32_t depth = 0;

  bool is_folder() const { return record == nullptr || record->entry.type == image::EntryType::folder; }
  bool is_symlink() const { return record != nullptr && record->entry.type == image::EntryType::symlink; }
  bool is_file() const { return stored != nullptr; }
  std::uint64_t size() const { return is_file() ? record->entry.size : 0; }
  // Empty ones if the file has none.
  const Facts& facts() const;
  const Package* owner() const { return is_file() ? stored->owner : nullptr; }
  const Node* child(std::string_view child_name) const;
  std::string path() const;
};

// What became of one record of a layer when that was applied.
struct Placing {
  enum class Replaced : std::uint8_t { nothing, file, other };

  const Node* node = nullptr;  // null for a whiteout; a later record may have taken it out of the tree
  Replaced replaced = Replaced::nothing;
};

// Layers merged as umoci merges them. Names and records are borrowed from the layers, which must outlive the tree.
class Tree {
 public:
  Tree() { nodes_.emplace_back(); }
  Tree(const Tree&) = delete;
  Tree& operator=(const Tree&) = delete;

  void apply(const LayerFacts& layer, bool has_whiteouts);

  const Node& root() const { return nodes_.front(); }
  // Follows symbolic links, inside the tree. A relative path starts at `from`. Null if it leads nowhere.
  const Node* find(std::string_view path, const Node* from = nullptr) const;
  // As find(), for a relative path whose names may be patterns.
  std::vector<const Node*> glob(std::string_view pattern, const Node& from) const;
  // Every node at or below `top`, sorted by name within each folder.
  static std::vector<const Node*> below(const Node& top);
  // Live and dead alike.
  const std::deque<Stored>& stored() const { return stored_; }
  // One for each of the layer's records.
  const std::vector<Placing>& placings(std::size_t layer) const { return placings_.at(layer); }

 private:
  using Names = std::vector<std::string_view>;

  const Node* walk(const Node* from, std::string_view path, int& links_left) const;
  Node* make_folders(const Names& names);
  Node& add_child(Node& folder, std::string_view name);
  Placing place(Node& folder, std::string_view name, const FileRecord& record);
  void remove(Node& folder, std::string_view name);
  void remove_lower(Node& folder, std::string_view name);
  void remove_lower_children(Node& folder);
  void release(const Node& node);

  std::deque<Node> nodes_;
  std::deque<Stored> stored_;
  std::vector<std::vector<Placing>> placings_;
  std::uint32_t layer_ = 0;
};

}  // namespace gfxstack::inventory
