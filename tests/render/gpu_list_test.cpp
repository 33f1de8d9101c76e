#include "commands/render/gpu_list.hpp"

#include <gmock/gmock.h>

namespace gfxstack::render {
namespace {

using ::testing::Contains;
using ::testing::IsSupersetOf;

GpuList list_of(const std::string& gpus) {
  return {gpu::Table().resolve({gpus}), catalogue::build_variables(data::DataFiles())};
}

TEST(GpuList, GivesEachReaderItsForm) {
  const GpuList list = list_of("gfx90a:xnack+,gfx1030");
  EXPECT_THAT(list.environment(), IsSupersetOf(Pairs{{"HCC_AMDGPU_TARGET", "gfx90a:xnack+,gfx1030"},
                                                     {"PYTORCH_ROCM_ARCH", "gfx90a:xnack+;gfx1030"},
                                                     {"GPU_ARCHS", "gfx90a;gfx1030"}}));
  EXPECT_THAT(list.make_exports(), Contains(R"(export GPU_TARGETS="gfx90a:xnack+ gfx1030")"));
  EXPECT_THAT(list.cmake_arguments(), Contains(R"(-DCMAKE_HIP_ARCHITECTURES="gfx90a:xnack+;gfx1030")"));
}

TEST(GpuList, HasOnlyTargetsThatClangTakesTogether) {
  EXPECT_THAT(list_of("gfx90a:xnack+,mi250x").environment(), Contains(::testing::Pair("HCC_AMDGPU_TARGET", "gfx90a")));
  EXPECT_THAT(list_of("gfx90a:xnack+,gfx90a:xnack-").environment(),
              IsSupersetOf(Pairs{{"HCC_AMDGPU_TARGET", "gfx90a:xnack+,gfx90a:xnack-"}, {"GPU_ARCHS", "gfx90a"}}));
}

}  // namespace
}  // namespace gfxstack::render
