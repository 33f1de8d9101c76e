#include <gmock/gmock.h>

#include "commands/lint/options.hpp"
#include "commands/lint/rule.hpp"

namespace gfxstack::lint {
namespace {

TEST(LintOptions, TakeAValueInEachSpelling) {
  const std::vector<Argument> words{{"-i"}, {"a"}, {"-ib"}, {"--index=c"}, {"-qU"}, {"torch"}};
  const Options options(words, {"-i", "--index"});
  EXPECT_EQ(options.all({"-i", "--index"}).size(), 3U);
  EXPECT_EQ(options.value({"-i"}), "b");
  EXPECT_TRUE(options.has_letter("U"));
  EXPECT_EQ(options.operand(0), "torch");
}

}  // namespace
}  // namespace gfxstack::lint
