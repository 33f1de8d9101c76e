#pragma once

#include <functional>
#include <string>
#include <vector>

#include "commands/check/check.hpp"
#include "commands/check/review.hpp"
#include "domain/report/fleet.hpp"

namespace gfxstack::check {

struct FleetRequest {
  Request each;  // Its artifacts may be saved reports, and its GPUs include those of the pools.
  std::vector<report::Ignore> ignores;
  std::vector<report::CheckReport> baselines;
  std::function<void(std::string_view)> progress;
};

// Judges each artifact alone, and reads a layer that they share only once. One that cannot be read is listed as such.
report::Fleet run_each(const FleetRequest& request);

}  // namespace gfxstack::check
