#include "inputs/engine/build_output.hpp"

#include <gmock/gmock.h>

#include "base/util/text.hpp"

namespace gfxstack::engine {
namespace {

using ::testing::ElementsAre;
using ::testing::StartsWith;

struct Followed {
  std::vector<std::string> stages;
  Step failed;
};

Followed follow(std::string_view text) {
  BuildOutput output;
  Followed followed;
  for (const std::string_view line : util::split(text, "\n"))
    if (const std::optional<Step> step = output.read_line(line)) followed.stages.push_back(step->stage);
  followed.failed = output.failed_step();
  return followed;
}

TEST(BuildOutput, FollowsBuildahFromStageToStage) {
  const Followed followed = follow(R"([2/3] STEP 1/2: FROM base AS build-a
[3/3] STEP 1/2: FROM base AS image
[2/3] STEP 2/2: RUN make
#1 0x4005d0 in main
[ 50%] Building
[3/3] STEP 2/2: RUN true
Error: building at STEP "RUN make": exit status 2)");
  EXPECT_THAT(followed.stages, ElementsAre("build-a", "image", "build-a", "image"));
  EXPECT_EQ(followed.failed.stage, "build-a");
  EXPECT_THAT(followed.failed.last_lines, ElementsAre("#1 0x4005d0 in main", "[ 50%] Building", StartsWith("Error")));
}

TEST(BuildOutput, TellsBuildahsCrashFromAStepsOwn) {
  const std::string start = R"([5/6] STEP 3/3: RUN make
no rule
panic: runtime error: invalid memory address or nil pointer dereference
goroutine 41 [running]:
)";
  const std::string of_buildah = R"(github.com/containers/buildah/imagebuildah.(*StageExecutor).Copy(0xc0007ded20)
github.com/openshift/imagebuilder.(*Builder).Run(0xc0001ed800))";
  EXPECT_THAT(follow(start + of_buildah).failed.last_lines, ElementsAre("no rule", "(then the engine itself crashed)"));
  EXPECT_THAT(follow(start + "main.main()").failed.last_lines,
              ElementsAre("no rule", StartsWith("panic"), StartsWith("goroutine"), "main.main()"));
}

TEST(BuildOutput, FollowsDockersOldBuilder) {
  const Followed followed = follow(
      "Step 1/3 : FROM scratch AS base\nStep 2/3 : FROM base AS build-a\nStep 3/3 : RUN make\n ---> Running in 8d5d\n"
      "\x1b[91mno rule\n\x1b[0mThe command returned a non-zero code: 2");
  EXPECT_EQ(followed.failed.stage, "build-a");
  EXPECT_EQ(followed.failed.instruction, "RUN make");
  EXPECT_THAT(followed.failed.last_lines, ElementsAre("no rule", StartsWith("The command")));
}

TEST(BuildOutput, KeepsBuildKitsParallelStepsApart) {
  const Followed followed = follow(R"(#1 [internal] load build context
#5 [build-a 3/3] RUN make
#5 sha256:5f42
#5 0.512 compiling a
#6 [build-b 3/3] RUN make
#6 0.101 compiling b
#5 [build-a 3/3] RUN make
#5 ERROR: exit code: 2
#6 CANCELED
------)");
  EXPECT_THAT(followed.stages, ElementsAre("build-a", "build-b"));
  EXPECT_EQ(followed.failed.stage, "build-a");
  EXPECT_THAT(followed.failed.last_lines, ElementsAre("compiling a", "ERROR: exit code: 2"));
}

TEST(BuildOutput, FindsAStepThatBuildahQuotesInAnotherForm) {
  const Followed followed = follow(R"([1/2] STEP 1/2: FROM image AS test
[1/2] STEP 2/2: RUN ["sh",   "-c", "python -c \"import a\""]
no module a
[2/2] STEP 1/1: FROM image AS other
Error: building at STEP "RUN sh -c python -c "import a"": exit status 1)");
  EXPECT_EQ(followed.failed.stage, "test");
  EXPECT_EQ(followed.failed.last_lines.front(), "no module a");
}

TEST(BuildOutput, DoesNotBlameACacheThatIsNotThereYet) {
  const Followed followed = follow(R"(#4 importing cache manifest from registry.test/cache:latest
#4 ERROR: failed to configure registry cache importer: not found
#5 [build-a 3/3] RUN make
#5 ERROR: exit code: 2)");
  EXPECT_EQ(followed.failed.stage, "build-a");
}

TEST(BuildOutput, KeepsAComplaintThatPrecedesEveryStep) {
  EXPECT_THAT(follow("unknown flag").failed.last_lines, ElementsAre("unknown flag"));
}

}  // namespace
}  // namespace gfxstack::engine
