#pragma once

#include "commands/fit/verdict.hpp"

namespace gfxstack::fit {

struct Change {
  std::string options;  // "--kv-type q8_0"
  Trial trial;
};

// Each improves on the verdict by itself; the least harmful come first. Switches are combined only if none is enough.
std::vector<Change> smallest_changes(const Judge& judge, const Job& job, const Trial& now);

}  // namespace gfxstack::fit
