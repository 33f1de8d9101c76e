#include "base/util/text.hpp"

#include <gmock/gmock.h>

#include "base/util/version.hpp"

#include "base/util/some_of.hpp"

namespace gfxstack::util {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

TEST(Text, PrintableEscapesWhatCouldDriveATerminal) {
  EXPECT_EQ(printable("a\x1b[31m\n"), R"(a\x1b[31m\x0a)");
  EXPECT_EQ(printable("\xc2\x9b"), R"(\xc2\x9b)");
  EXPECT_EQ(printable("caf\xe9 \xed\xa0\x80 \xc0\xaf"), R"(caf\xe9 \xed\xa0\x80 \xc0\xaf)");
  EXPECT_EQ(printable("café 模型 🙂"), "café 模型 🙂");
  EXPECT_EQ(valid_utf8("a\n\xff"), "a\n\\xff");
}

TEST(Text, ShellQuoteLeavesOneWord) {
  EXPECT_EQ(shell_quote("gfx90a:xnack+"), "gfx90a:xnack+");
  EXPECT_EQ(shell_quote(""), "''");
  EXPECT_EQ(shell_quote("it's $HOME"), R"('it'\''s $HOME')");
}

TEST(Text, NearestOffersOnlyCloseWords) {
  EXPECT_THAT(nearest("pakcages", {"name", "packages", "path"}), ElementsAre("packages"));
  EXPECT_THAT(nearest("colour", {"name", "packages"}), IsEmpty());
}

TEST(Text, HumanBytesRoundsIntoTheNextUnit) {
  EXPECT_EQ(human_bytes(999), "999 B");
  EXPECT_EQ(human_bytes(999'949), "999.9 kB");
  EXPECT_EQ(human_bytes(999'950), "1.0 MB");
  EXPECT_EQ(human_bytes(UINT64_MAX), "18.4 EB");
}

TEST(Version, ComparesByNumber) {
  EXPECT_LT(Version("7.2.53211"), Version("7.14"));
  EXPECT_EQ(Version("6.4"), Version("6.4.0-1"));
  EXPECT_TRUE(Version("dev").empty());
}

TEST(Text, SomeOfCountsOnlyWhereThatIsShorter) {
  EXPECT_EQ(some_of({"a"}, 2), "a");
  EXPECT_EQ(some_of({"a", "b", "c"}, 2), "a, b and c");
  EXPECT_EQ(some_of({"a", "b", "c", "d"}, 2, "or"), "a, b or 2 more");
}

}  // namespace
}  // namespace gfxstack::util
