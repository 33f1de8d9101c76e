#pragma once

#include <optional>
#include <string>

#include "inputs/image/saved_image.hpp"

namespace gfxstack::image {

// A file or a pipe ("-" is standard input), recognised by its content. With `image_format` it must be a saved image.
Artifact open_local_file(const std::string& path, std::optional<SavedFormat> image_format, const Choice& choice,
                         LayerSink& sink);

}  // namespace gfxstack::image
