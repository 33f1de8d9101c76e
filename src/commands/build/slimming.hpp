#pragma once

#include <string>

#include "commands/build/build_log.hpp"
#include "commands/check/subject.hpp"
#include "inputs/engine/engine.hpp"
#include "inputs/spec/spec.hpp"

namespace gfxstack::build {

// Says what `image.slim`, or for a Dockerfile --slim, would save. It is empty if that is little.
std::string slimming_hint(const check::Subject& subject, bool is_from_dockerfile);

// Slims the image that `what` names, as the spec asks, and hands the result to the engine with no name. Returns its id.
std::string slim_in_engine(const spec::Spec& spec, const check::Request& what, const engine::Engine& engine,
                           const util::Path& work_folder, const BuildLog& log);

}  // namespace gfxstack::build
