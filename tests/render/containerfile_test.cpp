#include "commands/render/containerfile.hpp"

#include <gmock/gmock.h>

#include "base/util/error.hpp"
#include "base/util/process.hpp"
#include "base/util/text.hpp"

namespace gfxstack::render {
namespace {

std::string text_of(const Instruction& instruction, ScriptPlace place = ScriptPlace::in_context) {
  return Printer(data::DataFiles(), place).print(instruction);
}

// An engine joins the continued lines and gives the rest to the shell.
std::string what_it_prints(const Run& step) {
  return util::run({.argv = {"sh", "-c", util::replace_all(text_of(step).substr(4), "\\\n", "")}}).output;
}

TEST(Printer, GivesEachArgumentToTheProgramAsItIs) {
  const std::string odd = R"(it's "$HOME" `id` $(id) ; && \ # * \)";
  const std::string wide(300, 'x');
  EXPECT_EQ(what_it_prints(run({"printf", "%s|", odd, "", wide, "--option", ";"})), odd + "||" + wide + "|--option|;|");
  EXPECT_EQ(what_it_prints(run(Command{"printf", "%s|"} + lines_of(odd + "\n\n# last\n"))), odd + "||# last|");
}

TEST(Printer, RefusesTextThatWouldEndAnInstructionOrAMount) {
  EXPECT_THROW(text_of(run({"echo", "a\nRUN b"})), util::Error);
  EXPECT_THROW(text_of(render::Run{{Command{"true"}}, {{.type = "secret", .id = "a,target=/etc"}}}), util::Error);
}

TEST(Printer, RunsTheCommandsOnlyForWhatTheListerPrints) {
  const Command install{"echo", "installing", Shell("$missing")};
  EXPECT_EQ(what_it_prints({.commands = {install}, .lister = {"echo", "git"}}), "installing git\n");
  EXPECT_EQ(what_it_prints({.commands = {install}, .lister = {"true"}}), "");
}

TEST(Printer, ExpandsOnlyReferencesInVariablesAndNothingInLabels) {
  EXPECT_EQ(text_of(Env{{{"A", "$x \"y\":${B}"}}}), "ENV A=\"\\$x \\\"y\\\"${B:+:$B}\"\n");
  EXPECT_EQ(text_of(Label{{{"a", "${B}"}}}), "LABEL a=\"\\${B}\"\n");
  EXPECT_EQ(text_of(Copy{"a", "/b c"}), "COPY [\"a\", \"/b c\"]\n");
}

TEST(Printer, CopiesScriptsFromAContextOrWritesThemItself) {
  EXPECT_EQ(text_of(Scripts{{"pip-run"}}), "COPY gfxstack-scripts/pip-run /usr/local/bin/\n");
  EXPECT_THAT(text_of(Scripts{{"pip-run"}}, ScriptPlace::inlined), ::testing::HasSubstr("'#!/bin/sh'"));
}

}  // namespace
}  // namespace gfxstack::render
