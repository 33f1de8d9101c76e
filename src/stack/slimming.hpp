#pragma once

#include <string>

#include "check/subject.hpp"
#include "engine/engine.hpp"
#include "spec/spec.hpp"
#include "stack/build_log.hpp"

namespace gfxstack::stack {

// What `image.slim` would save; empty if that is little.
std::string slimming_hint(const check::Subject& subject);

// Slims the image that `what` names, as the spec asks, and hands the result to the engine with no name. Returns its id.
std::string slim_in_engine(const spec::Spec& spec, const check::Request& what, const engine::Engine& engine,
                           const util::Path& work_folder, const BuildLog& log);

}  // namespace gfxstack::stack
