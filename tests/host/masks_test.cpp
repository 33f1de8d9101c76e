#include <gmock/gmock.h>

#include "inputs/host/kernel_text.hpp"
#include "inputs/host/masks.hpp"
#include "inputs/host/overrides.hpp"

namespace gfxstack::host {
namespace {

using ::testing::ElementsAre;

const std::vector<std::string> kUuids{"GPU-aaaaaaaaaaaaaaaa", "GPU-abbbbbbbbbbbbbbb", "GPU-cccccccccccccccc"};

TEST(Masks, KeepTheGpusBeforeTheFirstBadEntry) {
  const Mask mask = apply_hip_mask(kHipMask, "2,7,1", kUuids);
  EXPECT_THAT(mask.selected, ElementsAre(2));
  EXPECT_EQ(mask.stop, MaskStop::out_of_range);
  EXPECT_THAT(apply_hip_mask(kHipMask, "2,0", kUuids).selected, ElementsAre(2, 0));
}

TEST(Masks, DifferOnARepeat) {
  EXPECT_THAT(apply_hip_mask(kHipMask, "1,1,0", kUuids).selected, ElementsAre(1, 0));
  EXPECT_THAT(apply_rocr_mask("1,1,0", kUuids).selected, ElementsAre(1));
}

TEST(Masks, TakeTheStartOfAUuidOnlyIfOneGpuHasIt) {
  EXPECT_THAT(apply_rocr_mask("GPU-ab", kUuids).selected, ElementsAre(1));
  EXPECT_EQ(apply_rocr_mask("GPU-a", kUuids).stop, MaskStop::ambiguous_uuid);
}

TEST(Overrides, AreThreeDecimalNumbers) {
  EXPECT_EQ(processor_of_override("9.0.10"), "gfx90a");
  EXPECT_EQ(override_for("gfx90a"), "9.0.10");
  EXPECT_NE(processor_of_override("1.16.0"), "gfx1100");
  for (const char* value : {"", "11.0", "gfx1100", "11.0.0 "}) EXPECT_FALSE(processor_of_override(value)) << value;
}

TEST(KernelText, GivesNothingForWhatIsGarbled) {
  EXPECT_THAT(parse_cpu_list("0-2,8"), ElementsAre(0, 1, 2, 8));
  EXPECT_THAT(parse_cpu_list("0-x"), ::testing::IsEmpty());
  EXPECT_EQ(parse_memory_size("1.5GiB"), 3U << 29U);
  EXPECT_FALSE(parse_quantity("18446744073709551615"));
}

}  // namespace
}  // namespace gfxstack::host
