#include <gmock/gmock.h>

#include "base/util/error.hpp"
#include "commands/fit/machine.hpp"

namespace gfxstack::fit {
namespace {

Machine machine_of(const std::string& names) {
  NamedGpus named;
  named.lists = {names};
  return named_machine(named, data::DataFiles(), [](const gpu::Target&) { return std::string(); });
}

TEST(NamedMachine, CountsACardAsTheGpusThatHipShows) {
  EXPECT_EQ(machine_of("mi250x").allowed.at(0).devices.size(), 2U);
  EXPECT_EQ(machine_of("mi210").allowed.at(0).devices.size(), 1U);
}

TEST(NamedMachine, RefusesAFamily) { EXPECT_THROW(machine_of("rdna3"), util::Error); }

}  // namespace
}  // namespace gfxstack::fit
