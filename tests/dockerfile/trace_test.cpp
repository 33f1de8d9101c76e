#include <gmock/gmock.h>

#include "inputs/dockerfile/trace.hpp"

namespace gfxstack::dockerfile {
namespace {

std::vector<std::string> commands_in(const std::string& steps) {
  const Recipe recipe = parse("FROM scratch\n" + steps, "Dockerfile");
  const std::vector<Trace> traces =
      follow(recipe, {.base_of = [](const std::string&) { return Base{.is_bare = true}; }});
  std::vector<std::string> lines;
  for (const Command& command : traces.at(0).commands) {
    std::string& line = lines.emplace_back();
    for (const Argument& word : command.words) line += (is_known(word.text) ? word.text : "?") + "|";
  }
  return lines;
}

TEST(Trace, SplitsOnlyUnquotedVariables) {
  EXPECT_THAT(commands_in("ARG A=\"x y\"\nRUN make $A \"$A\"\n"), ::testing::ElementsAre("make|x|y|x y|"));
}

TEST(Trace, UnrollsALoopAndMarksWhatOnlyABuildCanTell) {
  EXPECT_THAT(commands_in("RUN for n in a b; do make $n; done\n"), ::testing::ElementsAre("make|a|", "make|b|"));
  EXPECT_EQ(commands_in("RUN make -j$(nproc)\n").back(), "make|?|");
}

TEST(Trace, ResolvesAPathWithoutLeavingTheRoot) {
  EXPECT_EQ(path_in("/a/b", "../c/./d"), "/a/c/d");
  EXPECT_EQ(path_in("/a", "../../c"), "/c");
}

}  // namespace
}  // namespace gfxstack::dockerfile
