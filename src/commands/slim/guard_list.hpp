#pragma once

#include <string>
#include <string_view>

#include "commands/check/subject.hpp"

namespace gfxstack::slim {

// Returns the text of the start-up guard's facts for an image that keeps only the code of the subject's GPUs.
std::string corrected_guard_facts(std::string_view text, const check::Subject& subject);

}  // namespace gfxstack::slim
