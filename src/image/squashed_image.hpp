#pragma once

#include "image/artifact.hpp"
#include "util/file.hpp"

namespace gfxstack::image {

// A SIF file or a bare SquashFS, as one layer that the caller names.
Artifact open_squashed_image(util::File file);

}  // namespace gfxstack::image
