#include <gmock/gmock.h>

#include <set>
#include "commands/check/rule.hpp"
#include "commands/doctor/rule.hpp"
#include "commands/lint/rule.hpp"
#include "commands/test/rule.hpp"

namespace gfxstack::doctor {
namespace {

template <class RuleSet>
void expect_complete(const RuleSet& set) {
  std::set<std::string_view> ids;
  for (const auto* rule : set) {
    EXPECT_TRUE(ids.insert(rule->id).second) << rule->id;
    for (const std::string_view field : {rule->summary, rule->why, rule->remedy, rule->bad, rule->good})
      EXPECT_NE(field, "") << rule->id;
  }
}

TEST(EveryRule, HasAnIdOfItsOwnAManualAndExamples) {
  expect_complete(check::rules());
  expect_complete(lint::rules());
  expect_complete(doctor::rules());
  expect_complete(test::rules());
}

}  // namespace
}  // namespace gfxstack::doctor
