#include <gmock/gmock.h>

#include "commands/slim/wanted.hpp"

namespace gfxstack::slim {
namespace {

TEST(Wanted, KeepsTheGpusOwnCodeAndWhatItDoesNotKnow) {
  const gpu::Table table;
  const Wanted wanted(table, table.resolve({"gfx1031"}), Wanted::Related::unwanted);
  EXPECT_THAT(wanted.choose({"gfx1030", "gfx1031", "gfx942"}), ::testing::ElementsAre(false, true, false));
  EXPECT_TRUE(wanted.names_only_others("Kernels.so-000-gfx942.hsaco"));
  EXPECT_FALSE(wanted.names_only_others("TensileLibrary_gfx1031.dat"));
  EXPECT_FALSE(wanted.names_only_others("weights.bin"));
}

TEST(Wanted, CanKeepWhatAnOverrideWouldLoad) {
  const gpu::Table table;
  const Wanted wanted(table, table.resolve({"gfx1031"}), Wanted::Related::wanted);
  EXPECT_THAT(wanted.choose({"gfx1030", "gfx942"}), ::testing::ElementsAre(true, false));
}

}  // namespace
}  // namespace gfxstack::slim
