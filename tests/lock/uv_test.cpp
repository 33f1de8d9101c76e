#include "commands/lock/uv.hpp"

#include <gmock/gmock.h>

namespace gfxstack::lock {
namespace {

TEST(Wheels, FitTheImagesPythonAndGlibc) {
  for (const char* wheel :
       {"a-1-py3-none-any.whl", "a-1-py2.py3-none-any.whl", "a-1-cp312-cp312-linux_x86_64.whl",
        "a-1-2-cp39-abi3-manylinux2014_x86_64.whl", "a-1-cp312-cp312-manylinux_2_39_x86_64.manylinux_2_28_x86_64.whl"})
    EXPECT_TRUE(can_install(wheel, "3.12", "2.35")) << wheel;
  for (const char* wheel : {"a-1-cp313-abi3-linux_x86_64.whl", "a-1-cp311-cp311-linux_x86_64.whl", "a.whl",
                            "a-1-cp312-cp312t-linux_x86_64.whl", "a-1-py3-none-manylinux_2_36_x86_64.whl",
                            "a-1-py3-none-musllinux_1_2_x86_64.whl", "a-1-py3-none-manylinux_2_28_aarch64.whl"})
    EXPECT_FALSE(can_install(wheel, "3.12", "2.35")) << wheel;
}

TEST(IndexPages, GiveEachLinksFileName) {
  const std::vector<Link> links = links_in(
      "<A HREF='../torch-2%2Brocm7.whl#sha256=0' data-requires-python=\">=3\">x</A><a name=top></a>"
      "<a href=\"triton/\">triton</a><a href=\"cut");
  ASSERT_EQ(links.size(), 2);
  EXPECT_EQ(links[0].file, "torch-2+rocm7.whl");
  EXPECT_THAT(links[0].anchor, ::testing::EndsWith("\">=3\">x</A>"));
  EXPECT_EQ(links[1].file, "triton");
}

}  // namespace
}  // namespace gfxstack::lock
