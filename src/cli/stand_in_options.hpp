#pragma once

#include "cli/command.hpp"
#include "commands/test/request.hpp"
#include "inputs/spec/check_settings.hpp"

namespace gfxstack::cli {

// Returns what every run on a stand-in GPU starts from.
test::Request stand_in_request(const Arguments& arguments, const spec::CheckSettings& settings);

}  // namespace gfxstack::cli
