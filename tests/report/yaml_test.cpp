#include <gmock/gmock.h>

#include "domain/report/yaml.hpp"

namespace gfxstack::report {
namespace {

TEST(Yaml, QuotesWhatCouldBeTakenForSomethingElse) {
  EXPECT_EQ(to_yaml(util::Value::Object{{"a", "no"}, {"b", "1.0"}, {"c", "plain/path"}, {"d", 1}}),
            "a: \"no\"\nb: \"1.0\"\nc: plain/path\nd: 1\n");
}

TEST(Yaml, WritesEachCharacterAsOneEscape) {
  EXPECT_EQ(to_yaml("\xc3\xa9\xf0\x9f\x98\x80\n"), "\"\\u00e9\\U0001f600\\u000a\"\n");
}

}  // namespace
}  // namespace gfxstack::report
