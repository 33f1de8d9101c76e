#pragma once

#include <vector>

#include "commands/check/subject.hpp"

namespace gfxstack::check {

// Returns every package of the artifact, with its package URL and the GPUs that its code serves.
std::vector<report::PackageRow> package_rows(const Subject& subject);

}  // namespace gfxstack::check
