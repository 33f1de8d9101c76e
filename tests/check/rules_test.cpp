#include <gmock/gmock.h>

#include <algorithm>

#include "check/example.hpp"
#include "check/rule.hpp"

namespace gfxstack::check {
namespace {

TEST(Rules, EachBadExampleDrawsItsRuleAndEachGoodOneIsQuiet) {
  for (const Rule* rule : all_rules()) {
    const auto drawn = [&](std::string_view example) {
      return std::ranges::count(judge_example(example).findings, rule->id, &Finding::rule);
    };
    EXPECT_GT(drawn(rule->bad), 0) << rule->id;
    EXPECT_EQ(drawn(rule->good), 0) << rule->id;
    EXPECT_THAT(problems_in(rule->good), ::testing::IsEmpty()) << rule->id;
  }
}

}  // namespace
}  // namespace gfxstack::check
