#include <gmock/gmock.h>

#include "check/example.hpp"

namespace gfxstack::check {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::StartsWith;

std::string verdict(const std::string& gpu, const std::string& code, const std::string& hip = "") {
  return verdict_of("gpu " + gpu + "\n/app code=" + code +
                    (hip.empty() ? "" : "\n/usr/lib/libamdhip64.so." + hip + " elf"));
}

TEST(Verdict, FeaturesMustAgreeWhereTheCodeNamesThem) {
  EXPECT_EQ(verdict("gfx90a", "gfx90a:xnack-"), "covered");
  EXPECT_EQ(verdict("gfx90a", "gfx90a:xnack+"), "missing");
  EXPECT_EQ(verdict("gfx90a:xnack+", "gfx90a:xnack-"), "missing");
  EXPECT_EQ(verdict("gfx90a:xnack+", "gfx90a"), "covered");
  EXPECT_EQ(verdict("gfx942", "gfx942:sramecc+"), "covered");
  EXPECT_EQ(verdict("gfx942", "gfx942:sramecc-"), "missing");
  EXPECT_EQ(verdict("gfx906", "gfx906:sramecc-"), "covered");
  EXPECT_EQ(verdict_of("gpu gfx90a\nenv HSA_XNACK=1\n/app code=gfx90a:xnack-"), "missing");
}

TEST(Verdict, GenericTargetsServeTheirMembersOnly) {
  EXPECT_EQ(verdict("gfx1151", "gfx11-generic"), "covered");
  EXPECT_EQ(verdict("gfx950", "gfx9-4-generic:xnack-"), "covered");
  EXPECT_EQ(verdict("gfx90a", "gfx9-generic,gfx9-4-generic"), "missing");
  EXPECT_EQ(verdict("gfx1031", "gfx1030"), "missing");
}

TEST(Verdict, IsLimitedByTheImagesOwnRunTime) {
  EXPECT_EQ(verdict("gfx1152", "gfx11-generic", "6.4.43484"), "missing");
  EXPECT_EQ(verdict("gfx1152", "gfx11-generic", "7.2.53211"), "covered");
  EXPECT_EQ(verdict("gfx1100", "gfx11-generic", "6"), "covered");
  EXPECT_EQ(verdict("gfx942", "gfx942 compressed=2", "6.1.40093"), "missing");
  EXPECT_EQ(verdict("gfx942", "gfx942 compressed=2", "6.2.41133"), "covered");
  EXPECT_EQ(verdict("gfx942", "gfx942 compressed=1", "7.2.53211"), "missing");
  EXPECT_EQ(verdict("gfx942", "amdgcnspirv", "6.3.42134"), "missing");
  EXPECT_EQ(verdict("gfx942", "amdgcnspirv", "6.4.43484"), "covered");
  EXPECT_THAT(
      problems_in("gpu gfx942\n/app code=gfx942 version=6\n/lib/libamdhip64.so.5.7.31921 "
                  "elf\n/lib/libhsa-runtime64.so.1.13.0 elf"),
      ElementsAre("error[unloadable-gpu-code]: /app has code for gfx942 that /lib/libamdhip64.so.5.7.31921 cannot "
                  "load: code object version 6 needs ROCm 6.2, and the run time is 6.1"));
}

TEST(Verdict, AWheelIsJudgedByItsOwnRunTime) {
  EXPECT_EQ(verdict_of(R"(gpu gfx1100
      /usr/lib/libamdhip64.so.5.7.31921 elf
      /venv/torch/lib/libamdhip64.so.7 elf
      /venv/torch/lib/libops.so code=gfx11-generic)"),
            "covered");
}

TEST(Verdict, DebiansHip5LoadsRelatedCode) {
  const std::string image = "gpu gfx1031\n/app code=gfx1030\n/lib/libamdhip64.so.5.7.31921 elf\n";
  EXPECT_EQ(verdict_of(image), "missing");
  EXPECT_EQ(verdict_of(image + "dpkg libamdhip64-5 5.7.1-6 /lib/libamdhip64.so.5.7.31921"), "covered");
}

TEST(Verdict, IsPerBundle) {
  const std::string image = "gpu gfx90a\n/app code=gfx90a|gfx942\n/lib/libamdhip64.so.";
  EXPECT_EQ(verdict_of(image + "5.7.1 elf"), "partial");
  EXPECT_THAT(problems_in(image + "5.7.1 elf"),
              ElementsAre(StartsWith("warning[partial-gpu-code]: /app has code for gfx90a in only 1 of 2")));
  EXPECT_THAT(problems_in(image + "5.6.1 elf"), ElementsAre(StartsWith("error[partial-gpu-code]")));
}

TEST(Verdict, GapsByDesignAreNoFault) {
  EXPECT_THAT(problems_in(R"(gpu gfx1030
      /lib/libtorch_hip.so code=gfx1030,gfx942|gfx1030,gfx942|gfx942
      /lib/libhipsparselt.so.0 code=gfx942
      /lib/libhipblaslt-0a1b2c3d.so code=gfx942
      /lib/librocfft.so.0 code=gfx942)"),
              IsEmpty());
  EXPECT_EQ(verdict_of("gpu gfx942\n/app code=gfx942\n/lib/libhipblaslt.so code=gfx90a"), "partial");
  EXPECT_EQ(verdict_of("gpu gfx1030\n/lib/libhipsparselt.so.0 code=gfx942"), "unknown");
}

TEST(Verdict, OnlySafeOverridesAreOffered) {
  const auto offer = [](const std::string& gpu, const std::string& code) {
    return judge_example("gpu " + gpu + "\n/a code=" + code).gpus.at(0).safe_override;
  };
  EXPECT_EQ(offer("gfx1032", "gfx1030"), "10.3.0");
  EXPECT_EQ(offer("gfx90c", "gfx900:xnack-"), "9.0.0");
  EXPECT_EQ(offer("gfx1103", "gfx1100,gfx1102"), "11.0.2");
  EXPECT_EQ(offer("gfx1102", "gfx1100"), "");
  EXPECT_EQ(offer("gfx1010", "gfx1030"), "");
  EXPECT_EQ(offer("gfx942", "gfx90a"), "");
  EXPECT_EQ(offer("gfx1032", "gfx1030\n/b code=gfx942"), "");
}

TEST(Verdict, WhatAWorkloadDoesNotLoadDoesNotCount) {
  const std::string healthy = R"(gpu gfx942
      /opt/app/copy code=gfx942
      /usr/libexec/rocm/test_rand code=gfx906
      dpkg librocrand1-tests 5.3.3-4 /usr/libexec/rocm/test_rand
      /src/build/CMakeCache.txt
      /src/build/copy code=gfx906
      /usr/lib/libops.a kernel=gfx906
      /usr/lib/go/testdata/cut damaged
      /opt/app/kernels/gfx90a/a.co kernel=gfx90a
      /opt/app/kernels/gfx942/b.co kernel=gfx942
      /opt/app/libk_gfx90a.so code=gfx90a
      /opt/app/libk_gfx942.so code=gfx942
      )";
  EXPECT_THAT(problems_in(healthy), IsEmpty());
  EXPECT_THAT(problems_in(healthy + R"(/usr/share/gfxstack/components/ops.list text=/.\n/usr/lib/libops.a)"),
              ElementsAre(HasSubstr("/usr/lib/libops.a has no code for gfx942")));
  EXPECT_THAT(problems_in(healthy + "/opt/superbench/benchmarks/gpu_copy code=gfx906"),
              ElementsAre(HasSubstr("gpu_copy")));
  EXPECT_THAT(problems_in(healthy + "/opt/other/k_gfx90a.hsaco kernel=gfx90a"), ElementsAre(HasSubstr("k_gfx90a")));
}

TEST(Verdict, PackagesOfOneLibraryForEachGpuServeTogether) {
  const std::string image = R"(
      /opt/rocm/lib/rand_gfx90a.hsaco kernel=gfx90a
      /opt/rocm/lib/rand_gfx942.hsaco kernel=gfx942
      dpkg amdrocm-rand7.14-gfx90a 7.14 /opt/rocm/lib/rand_gfx90a.hsaco
      dpkg amdrocm-rand7.14-gfx942 7.14 /opt/rocm/lib/rand_gfx942.hsaco
      )";
  EXPECT_THAT(problems_in(image + "gpu gfx90a,gfx942"), IsEmpty());
  EXPECT_THAT(problems_in(image + "gpu gfx950"), ElementsAre(HasSubstr("of amdrocm-rand7.14-* 7.14 have no code")));
}

TEST(Verdict, ManyFilesFoldIntoOneFinding) {
  std::string image = "gpu gfx942,gfx1100\n";
  for (int i = 0; i < 400; ++i) image += "/opt/tools/t" + std::to_string(i) + " code=gfx906\n";
  EXPECT_THAT(problems_in(image),
              ElementsAre("error[missing-gpu-code]: 400 files of /opt/tools/ have no code for gfx942 "
                          "or gfx1100; they have gfx906 only"));
}

}  // namespace
}  // namespace gfxstack::check
