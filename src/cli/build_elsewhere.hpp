#pragma once

#include <string>

#include "cli/command.hpp"
#include "inputs/spec/spec.hpp"

namespace gfxstack::cli {

// The commands that do what `build` was asked to, with the engine of another machine.
std::string how_to_build_elsewhere(const Arguments& arguments, const spec::Spec& spec);

}  // namespace gfxstack::cli
