#include <gmock/gmock.h>

#include <algorithm>

#include "check/example.hpp"
#include "commands/check/rule.hpp"

namespace gfxstack::check {
namespace {

TEST(Rules, EachBadExampleDrawsItsRuleAndEachGoodOneIsQuiet) {
  for (const Rule* rule : rules()) {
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
    EXPECT_EQ(rules().find(entry.found_by) == nullptr, entry.found_by.empty()) << entry.name;
  }
}

}  // namespace
}  // namespace gfxstack::check
