#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "inputs/host/faults.hpp"
#include "inputs/host/guard_facts.hpp"

namespace gfxstack::guard {

struct Verdict {
  std::vector<host::Fault> faults;
  std::map<std::string, std::optional<std::string>> changes;  // to variables; no value unsets one
  std::vector<std::string> gpus;                              // the visible ones, described
};

// The image's own files are looked for under the sysroot too.
Verdict examine(const host::Sysroot& root, host::Caller caller, const host::GuardFacts& facts);

}  // namespace gfxstack::guard
