#pragma once

#include "stand_in/supervisor/plan.hpp"

namespace gfxstack::stand_in {

// Runs the plan's sweeps and frameworks on all cores. Several workers can share one sweep, and after a crash a new
// worker goes on with the next item.
void run_pool(const Plan& plan, const Ledger& ledger);

// Asks a copy of HIP for its GPUs, and reports what it says. Returns false if it loads but has no GPU to work with.
bool probe(const Plan& plan, const Runtime& runtime);

}  // namespace gfxstack::stand_in
