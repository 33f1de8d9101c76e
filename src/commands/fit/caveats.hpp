#pragma once

#include "commands/fit/answer.hpp"

namespace gfxstack::fit {

// Returns a note for each assumption of the answer that the user may not expect.
std::vector<std::string> caveats(const Answer& answer);

}  // namespace gfxstack::fit
