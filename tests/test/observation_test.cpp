#include "commands/test/observation.hpp"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

namespace gfxstack::test {
namespace {

RC_GTEST_PROP(Records, AnyFieldsComeBackFromOneLine, ()) {
  const auto record = *rc::gen::nonEmpty<Record>();
  std::string line = encode(record);
  RC_ASSERT(line.find('\n') == line.size() - 1);
  line.pop_back();
  RC_ASSERT(decode(line) == record);
}

TEST(Records, WhatAnEnginePrintsIsNone) { EXPECT_EQ(decode("Error: gfxstack\tfinished"), Record{}); }

TEST(Observation, PassesOverRecordsThatMakeNoSense) {
  Observation seen(1);
  for (const Record& record : std::vector<Record>{{""},
                                                  {"step", "1", "loaded"},
                                                  {"step", "18446744073709551615", "loaded"},
                                                  {"end", "0", "vanished"},
                                                  {"note", "crash", "7"}})
    seen.take(record);
  EXPECT_FALSE(seen.jobs[0].is_loaded);
  EXPECT_TRUE(seen.jobs[0].endings.empty());
  EXPECT_TRUE(seen.jobs[0].crashes.empty());
}

TEST(Observation, HugeCountsDoNotWrapAroundToNoFailures) {
  Observation seen(1);
  for (const char* failed : {"18446744073709551615", "1"}) seen.take({"step", "0", "done", "0", "0", failed});
  EXPECT_GT(seen.jobs[0].failed, 1U);
}

}  // namespace
}  // namespace gfxstack::test
