#pragma once

#include <vector>

#include "commands/lock/access.hpp"
#include "commands/lock/base_facts.hpp"
#include "inputs/spec/lock.hpp"

namespace gfxstack::lock {

inline constexpr const char* kDefaultChannel = "conda-forge";

struct CondaEnvironment {
  std::vector<spec::LockedCondaPackage> packages;
  std::vector<Provided> python_packages;
};

// Asks micromamba, which installs nothing. `earlier` versions are kept if all of them still fit.
CondaEnvironment resolve_conda(const spec::Conda& asked, const spec::Choice& choice,
                               const std::vector<spec::LockedCondaPackage>& earlier, const Access& access);

// The program, which a build needs too. Its absence is an Error.
util::Path find_micromamba();

}  // namespace gfxstack::lock
