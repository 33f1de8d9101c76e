#include "inputs/inventory/tree.hpp"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <map>

#include "base/util/text.hpp"

namespace gfxstack::inventory {
namespace {

using image::EntryType;
using Sizes = std::map<std::string, std::uint64_t>;

FileRecord file(std::string path, std::uint64_t size = 0) { return {.entry = {.path = std::move(path), .size = size}}; }

FileRecord link(std::string path, EntryType type, std::string target) {
  return {.entry = {.path = std::move(path), .type = type, .link = std::move(target)}};
}

std::string path_for(unsigned number) {
  std::string path;
  for (unsigned depth = 0; depth <= number % 3; ++depth) path += (number >> (depth + 2) & 1U) != 0 ? "/a" : "/b";
  return path;
}

// The specification's rule, stated on a flat map: a layer's whiteouts act on what is below it, before its files.
void apply_to_model(const LayerFacts& layer, Sizes& model) {
  const auto erase_below = [&](const std::string& folder) {
    std::erase_if(model, [&](const auto& each) { return each.first.starts_with(folder + "/"); });
  };
  for (const FileRecord& record : layer) {
    const std::string& path = record.entry.path;
    if (path.ends_with("/.wh..wh..opq")) {
      erase_below(std::string(util::parent_path(path)));
    } else if (util::contains(path, ".wh.")) {
      model.erase(util::replace_all(path, ".wh.", ""));
      erase_below(util::replace_all(path, ".wh.", ""));
    }
  }
  for (const FileRecord& record : layer) {
    const std::string& path = record.entry.path;
    if (util::contains(path, ".wh.")) continue;
    erase_below(path);
    std::erase_if(model, [&](const auto& each) { return path.starts_with(each.first + "/"); });
    model[path] = record.entry.size;
  }
}

RC_GTEST_PROP(Tree, MergesAsTheSpecificationSaysAndLosesNoByte, (const std::vector<std::vector<std::uint8_t>>& seeds)) {
  std::deque<LayerFacts> layers;
  Tree tree;
  Sizes model;
  std::uint64_t next_size = 0;
  for (const std::vector<std::uint8_t>& seed : seeds) {
    LayerFacts& layer = layers.emplace_back();
    for (const unsigned number : seed) {
      std::string path = path_for(number);
      if (number % 7 == 0) path += "/.wh..wh..opq";
      if (number % 7 == 1) path.insert(path.rfind('/') + 1, ".wh.");
      layer.push_back(file(path, number % 7 > 1 ? ++next_size : 0));
    }
    tree.apply(layer, true);
    apply_to_model(layer, model);
  }
  Sizes merged;
  std::uint64_t live = 0;
  for (const Node* node : Tree::below(tree.root()))
    if (node->is_file()) live += merged[node->path()] = node->size();
  RC_ASSERT(merged == model);
  std::uint64_t dead = 0;
  for (const Stored& stored : tree.stored()) dead += stored.hidden_by ? stored.record->entry.size : 0;
  RC_ASSERT(live + dead == next_size * (next_size + 1) / 2);
}

TEST(Tree, LinksResolveInsideAndLoopsEnd) {
  LayerFacts layer;
  layer.push_back(file("etc/passwd", 7));
  layer.push_back(link("up", EntryType::symlink, "../../../etc"));
  layer.push_back(link("loop", EntryType::symlink, "loop"));
  Tree tree;
  tree.apply(layer, true);
  EXPECT_EQ(tree.find("/up/passwd")->size(), 7);
  EXPECT_EQ(tree.find("/loop"), nullptr);
  EXPECT_EQ(tree.find("/etc/passwd/x"), nullptr);
}

TEST(Tree, AHardLinkToNothingIsRefused) {
  LayerFacts layer;
  layer.push_back(link("a", EntryType::hard_link, "absent"));
  EXPECT_THROW(Tree().apply(layer, true), util::Error);
}

}  // namespace
}  // namespace gfxstack::inventory
