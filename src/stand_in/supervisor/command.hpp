#pragma once

#include "stand_in/supervisor/plan.hpp"

namespace gfxstack::stand_in {

// Runs the job until it ends or the time is up. With a port in the plan, it also ends once the server is ready.
void run_command(const Plan& plan, std::size_t number, const Ledger& ledger);

}  // namespace gfxstack::stand_in
