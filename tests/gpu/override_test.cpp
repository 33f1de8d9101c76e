#include <gmock/gmock.h>

#include "domain/gpu/override.hpp"

namespace gfxstack::gpu {
namespace {

TEST(Override, IsJudgedByGenerationAndThenByWhatIsServed) {
  EXPECT_EQ(judge_override("gfx1100", "gfx1100", true, true), OverrideEffect::none);
  EXPECT_EQ(judge_override("gfx1100", "gfx1030", true, true), OverrideEffect::other_generation);
  EXPECT_EQ(judge_override("gfx1031", "gfx1030", true, false), OverrideEffect::loses_code);
  EXPECT_EQ(judge_override("gfx1031", "gfx1030", true, true), OverrideEffect::needless);
  EXPECT_EQ(judge_override("gfx1031", "gfx1030", false, true), OverrideEffect::stands_in);
}

}  // namespace
}  // namespace gfxstack::gpu
