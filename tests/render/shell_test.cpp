#include "commands/render/shell.hpp"

#include <gtest/gtest.h>

#include "base/util/process.hpp"

namespace gfxstack::render {
namespace {

constexpr std::string_view kOddText = R"(it's "$HOME" `id` $(id) ${1} ${open \ # * \)";

std::string output_of(const std::string& command) {
  return util::run({.argv = {"sh", "-c", command}, .environment = {{"SET", "s"}, {"EMPTY", ""}}}).output;
}

std::string exported(std::string_view value) { return output_of(export_line("V", value) + "; printenv V"); }

TEST(Shell, LeavesOddTextAsItIs) {
  const std::string text(kOddText);
  EXPECT_EQ(output_of("printf %s " + literal_word(text)), text);
  EXPECT_EQ(output_of(shell_command({"printf", "%s", text})), text);
  EXPECT_EQ(exported(text), text + "\n");
}

TEST(Shell, ExpandsReferencesWithoutEmptyPathElements) {
  EXPECT_EQ(exported("${SET}/bin:${SET}"), "s/bin:s\n");
  EXPECT_EQ(exported("a:${EMPTY}"), "a\n");
  EXPECT_EQ(exported("${EMPTY}:a"), "a\n");
  EXPECT_EQ(exported("${SET}:${EMPTY}:a"), "s:a\n");
  EXPECT_EQ(exported("${EMPTY}:${EMPTY}"), "\n");
  EXPECT_EQ(exported("${SET}:${EMPTY}"), "s\n");
  EXPECT_EQ(exported("a:${EMPTY}/b"), "a:/b\n");
}

}  // namespace
}  // namespace gfxstack::render
