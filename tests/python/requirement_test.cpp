#include "domain/python/requirement.hpp"

#include <gtest/gtest.h>

namespace gfxstack::python {
namespace {

bool allows(std::string_view requirement, std::string_view version) {
  return Requirement::parse(requirement).allows(version);
}
bool applies(const std::string& marker) { return Requirement::parse("a; " + marker).surely_applies("3.12"); }

TEST(Requirement, IsReadInEveryForm) {
  EXPECT_EQ(Requirement::parse("PyTorch_Triton.ROCm[a,b] (>=3, <4) ; extra == 'x'").text(),
            "pytorch-triton-rocm>=3,<4");
  EXPECT_EQ(Requirement::parse("torch @ file:///torch.whl").text(), "torch");
  EXPECT_EQ(Requirement::parse(R"(a; os_name == "posix" and extra == "device_gfx942")").extra(), "device-gfx942");
}

TEST(Requirement, ComparesVersions) {
  EXPECT_TRUE(allows("a==2.9.0", "2.9.0a0+git1c57644"));
  EXPECT_TRUE(allows("a==2.9.*", "2.9.1+rocm6.4"));
  EXPECT_TRUE(allows("a~=2.9.0,!=2.9.2", "2.9.1"));
  EXPECT_FALSE(allows("a~=2.9.0", "2.10.0"));
  EXPECT_FALSE(allows("a>=2.4,<2.10", "2.10.0"));
  EXPECT_FALSE(allows("a==2.9.1+cu128", "2.9.1+rocm6.4"));
}

TEST(Requirement, AppliesOnlyWhereItsMarkerSurelyHolds) {
  EXPECT_TRUE(applies(R"(platform_system == "Linux" and python_version < "3.15")"));
  EXPECT_TRUE(applies("sys_platform == 'darwin' or sys_platform != 'win32'"));
  EXPECT_FALSE(applies("python_version < '3.10'"));
  EXPECT_FALSE(applies("sys_platform == 'linux' and extra == 'test'"));
  EXPECT_FALSE(applies("implementation_name == 'pypy'"));
}

}  // namespace
}  // namespace gfxstack::python
