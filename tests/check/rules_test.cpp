#include <gmock/gmock.h>

#include <algorithm>

#include "check/example.hpp"
#include "commands/check/rule.hpp"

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

TEST(Rules, KnownBadCombinationsNameRulesThatExist) {
  for (const catalogue::KnownBad& entry : catalogue::known_bad(data::DataFiles())) {
    EXPECT_NE(entry.source, "") << entry.name;
    EXPECT_EQ(std::ranges::count(all_rules(), entry.found_by, &Rule::id), entry.found_by.empty() ? 0 : 1) << entry.name;
  }
}

}  // namespace
}  // namespace gfxstack::check
