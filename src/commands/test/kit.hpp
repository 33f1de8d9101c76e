#pragma once

#include "commands/test/card.hpp"
#include "commands/test/jobs.hpp"
#include "commands/test/request.hpp"

namespace gfxstack::test {

// Writes all that a container gets into a new folder, which any user can read: the programs, the trees of the card and
// of the control GPU, and the plan.
void write_kit(const Request& request, const Settings& settings, const Card& card,
               const std::vector<RuntimeProbe>& probes, const std::vector<Job>& jobs, const util::Path& kit,
               const util::Path& scratch);

}  // namespace gfxstack::test
