#include <gtest/gtest.h>

#include "inputs/image/sif.hpp"

namespace gfxstack::image {
namespace {

using Environment = std::map<std::string, std::string>;

Environment after(std::string_view script, Environment environment = {}) {
  apply_environment_script(script, environment);
  return environment;
}

TEST(SifEnvironment, ReadsWhatApptainerWritesForAnOciImage) {
  EXPECT_EQ(after("#!/bin/sh\nexport PATH=\"/a:/b\"\nexport A=\"${A:-\"x \\\"y\\\" \\$z}\"}\"\n"),
            (Environment{{"PATH", "/a:/b"}, {"A", "x \"y\" $z}"}}));
}

TEST(SifEnvironment, ExpandsAsAShellWould) {
  EXPECT_EQ(after("  export P=/new:$P Q='$P' # why\nR=${P:+set}${NONE:+unset}\nP=\"${P:-other}\"", {{"P", "/old"}}),
            (Environment{{"P", "/new:/old"}, {"Q", "$P"}, {"R", "set"}}));
}

TEST(SifEnvironment, LeavesOutWhatOnlyRunningWouldTell) {
  EXPECT_EQ(after("A=$(id)\nB=`id`\nC=1 command\nif true; then\n  E=1\nfi\nF=1\nD=\"open\nG=1"),
            (Environment{{"F", "1"}}));
}

TEST(SifEnvironment, ReadsCommandsAndNotLines) {
  EXPECT_EQ(after("A=1; B=\"two\nlines\"\nexport C=\\\n3\ntrue && if true\nthen D=4\nE=5; fi"),
            (Environment{{"A", "1"}, {"B", "two\nlines"}, {"C", "3"}}));
}

}  // namespace
}  // namespace gfxstack::image
