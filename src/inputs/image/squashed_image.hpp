#pragma once

#include "base/util/file.hpp"
#include "inputs/image/artifact.hpp"

namespace gfxstack::image {

// A SIF file or a bare SquashFS, as one layer that the caller names.
Artifact open_squashed_image(util::File file);

}  // namespace gfxstack::image
