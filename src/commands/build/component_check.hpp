#pragma once

// What can be judged of a component from its own files, before the rest of the image is built.

#include <string>

#include "commands/check/check.hpp"
#include "inputs/spec/lock.hpp"

namespace gfxstack::build {

// `request` names an image of only those files. The report has the findings about its GPU code and its wheel.
report::CheckReport check_component(const spec::Spec& spec, const spec::Pins& pins, const std::string& name,
                                    check::Request request);

// What the catalogue knows can go wrong with it, a line for each.
std::string traps_of(const spec::Component& component, const data::DataFiles& data);

}  // namespace gfxstack::build
