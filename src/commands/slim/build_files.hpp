#pragma once

#include <vector>

#include "commands/check/subject.hpp"

namespace gfxstack::slim {

// Returns those of the nodes that data/build-files.toml lists, and that no run-time compiler of the image needs.
std::vector<const inventory::Node*> find_build_files(const check::Subject& subject,
                                                     const std::vector<const inventory::Node*>& nodes);

}  // namespace gfxstack::slim
