#include <gmock/gmock.h>

#include "inputs/binary/bundle.hpp"

namespace gfxstack::binary {
namespace {

TEST(BundleIds, NameATargetOnlyForAmdGpus) {
  EXPECT_EQ(target_in_entry_id("hipv4-amdgcn-amd-amdhsa--gfx90a:xnack-"), "gfx90a:xnack-");
  EXPECT_EQ(target_in_entry_id("hipv4-amdgcn-amd-amdhsa--gfx11-generic"), "gfx11-generic");
  EXPECT_FALSE(target_in_entry_id("host-x86_64-unknown-linux-gnu-"));
  EXPECT_FALSE(target_in_entry_id("openmp-nvptx64-nvidia-cuda--sm_80"));
}

TEST(Bundles, AreLookedForAtMultiplesOfEightInTheFile) {
  const std::string chunk = "CCOB....CCOB........";
  EXPECT_EQ(find_container(chunk, 0), 0U);
  EXPECT_EQ(find_container(std::string_view(chunk).substr(1), 1), 7U);
  EXPECT_EQ(find_container(chunk, 4), chunk.size());
}

}  // namespace
}  // namespace gfxstack::binary
