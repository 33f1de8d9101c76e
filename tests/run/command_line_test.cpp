#include <gmock/gmock.h>

#include "commands/run/command_line.hpp"

namespace gfxstack::run {
namespace {

TEST(CommandLine, KeepsASecretOutOfTheArguments) {
  Plan plan;
  plan.run_request.image = "app";
  plan.run_request.variables = {{"PLAIN", "1"}, {"TOKEN", "s3cret"}};
  plan.secrets = {"TOKEN"};
  for (const char* engine : {"docker", "apptainer"}) {
    const CommandLine line = command_line(plan, {.name = engine});
    EXPECT_THAT(line.text(), ::testing::HasSubstr("PLAIN=1"));
    EXPECT_THAT(line.text(), ::testing::Not(::testing::HasSubstr("s3cret")));
    EXPECT_EQ(line.secrets.size(), 1U);
  }
}

}  // namespace
}  // namespace gfxstack::run
