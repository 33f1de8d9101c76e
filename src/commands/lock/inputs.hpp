#pragma once

#include <string>

#include "inputs/spec/spec.hpp"

namespace gfxstack::lock {

// A digest of all that a lock depends on, but for the GPUs. Keys that are not set leave no trace, so that a later
// release's new keys do not make old locks stale.
std::string digest_of_inputs(const spec::Spec& spec);

}  // namespace gfxstack::lock
