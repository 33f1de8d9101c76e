#include "domain/report/example_text.hpp"

#include <gmock/gmock.h>

#include "base/util/error.hpp"

namespace gfxstack::report {
namespace {

TEST(ExampleText, DescribesAnImage) {
  EXPECT_THAT(
      describe_example(ExampleKind::image,
                       "gpu gfx942,gfx950\n"
                       "/app program needs=liba.so,libb.so uses=liba.so@A_1\n"
                       "/libops.so code=gfx90a,gfx942|gfx90a\n"
                       "/data size=900000000\n"
                       "/ids text=74A1, 00\n"
                       "/stub\n"),
      testing::ElementsAre(
          "It is checked for gfx942 and gfx950.",
          "`/app` is a program, links to `liba.so` and `libb.so` and needs version `A_1` of `liba.so`.",
          "`/libops.so` has one source file compiled for gfx90a and gfx942, and one source file compiled for gfx90a.",
          "`/data` takes 900.0 MB.", "`/ids` contains `74A1, 00`.", "`/stub` exists."));
}

TEST(ExampleText, DescribesPythonPackages) {
  EXPECT_THAT(
      describe_example(ExampleKind::image, "torch /site 2.9.1 hip=6.4 triton==3.5\npip /site ops 1 owns=a.so"),
      testing::ElementsAre("torch 2.9.1 is installed in `/site`, was built for HIP 6.4 and requires `triton==3.5`.",
                           "ops 1 is installed in `/site` and owns `a.so`."));
}

TEST(ExampleText, DescribesAHost) {
  EXPECT_THAT(
      describe_example(ExampleKind::host, "gpu gfx942\ngpu gfx942\nfile /a\nfile /b one two\nmode /dev/kfd 660"),
      testing::ElementsAre("The host has a gfx942 GPU.", "The host has another gfx942 GPU.", "`/a` exists.",
                           "`/b` contains `one two`.", "`/dev/kfd` has mode 660."));
}

TEST(ExampleText, DescribesWhatATestsCommandDoes) {
  EXPECT_THAT(
      describe_example(ExampleKind::run, "run /app allocate 25 launch\nrun /app"),
      testing::ElementsAre("The command is `/app`, which allocates 25 GiB of GPU memory and then launches a kernel.",
                           "The command is `/app`, which exits without using the GPU."));
}

TEST(ExampleText, RefusesAWordThatItCannotDescribe) {
  EXPECT_THROW(describe_example(ExampleKind::image, "/app colour=red"), util::Error);
  EXPECT_THROW(describe_example(ExampleKind::image, "wsl"), util::Error);
  EXPECT_THROW(describe_example(ExampleKind::run, "run /app dance"), util::Error);
}

}  // namespace
}  // namespace gfxstack::report
