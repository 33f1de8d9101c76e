#include "commands/fit/layer_split.hpp"

#include <gmock/gmock.h>

namespace gfxstack::fit {
namespace {

using testing::ElementsAre;

TEST(BalancedSplit, FollowsTheRoomOfEachBin) {
  EXPECT_THAT(balanced_split(std::vector<double>(8, 10), {300, 100}), ElementsAre(6, 2));
}

TEST(BalancedSplit, MakesRoomForALargeLastItem) {
  EXPECT_THAT(balanced_split({10, 10, 10, 10, 40}, {100, 100}), ElementsAre(4, 1));
}

TEST(BalancedSplit, PlacesEveryItemEvenIfThereIsNoRoom) {
  EXPECT_THAT(balanced_split({10, 10, 10, 10}, {-5, -5}), ElementsAre(2, 2));
  EXPECT_THAT(balanced_split({10, 10}, {-5, 1000}), ElementsAre(0, 2));
}

}  // namespace
}  // namespace gfxstack::fit
