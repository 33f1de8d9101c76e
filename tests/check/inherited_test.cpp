#include "check/inherited.hpp"

#include <gtest/gtest.h>

namespace gfxstack::check {
namespace {

using report::Finding;
using report::Severity;

std::shared_ptr<const inventory::LayerFacts> layer_of(const std::vector<std::string>& paths) {
  auto layer = std::make_shared<inventory::LayerFacts>();
  for (const std::string& path : paths) layer->push_back({.entry = {.path = path}});
  return layer;
}

bool is_excused(Finding finding, std::size_t base_layers = 1) {
  const inventory::Inventory inventory({.layers = std::vector<image::Layer>(2), .base_layers = base_layers},
                                       {layer_of({"base/a", "base/b", "replaced"}), layer_of({"own", "replaced"})});
  std::vector<Finding> findings{std::move(finding)};
  excuse_inherited(inventory, findings);
  EXPECT_EQ(findings[0].severity, findings[0].inherited ? Severity::warning : Severity::error);
  return findings[0].inherited;
}

TEST(Inherited, AnErrorIsExcusedOnlyIfAllItsFilesAreTheBases) {
  EXPECT_TRUE(is_excused({.paths = {"/base/a", "/base/b"}}));
  EXPECT_TRUE(is_excused({.paths = {"/base"}}));
  EXPECT_FALSE(is_excused({.paths = {"/base/a", "/own"}}));
  EXPECT_FALSE(is_excused({.paths = {"/replaced"}}));
  EXPECT_FALSE(is_excused({.paths = {"/absent"}}));
  EXPECT_FALSE(is_excused({}));
  EXPECT_FALSE(is_excused({.paths = {"/base/a"}}, 0));
}

TEST(Inherited, AnErrorThatCostsAGpuStays) {
  EXPECT_FALSE(is_excused({.paths = {"/base/a"}, .gpus = {"gfx942"}}));
  EXPECT_FALSE(is_excused({.rule = "unreadable-file", .paths = {"/base/a"}}));
}

}  // namespace
}  // namespace gfxstack::check
