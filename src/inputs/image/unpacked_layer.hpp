#pragma once

// Reads a layer where it lies in an engine's store. Names, owners, modes, links and whiteouts come from the tar headers
// that the engine kept, and only the content comes from the folder. So the entries are those of the saved image,
// however the driver represents whiteouts and however a rootless engine maps owners.

#include <stdexcept>

#include "inputs/engine/image_store.hpp"
#include "inputs/image/artifact.hpp"

namespace gfxstack::image {

// The folder does not give a file as its header describes it. This is no util::Error, so that it passes every handler
// up to the one that opens the image again as a stream.
class NotReadableInPlace : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// `digest` is what the image's configuration says of the layer. Reading does not verify it.
Layer unpacked_layer(const engine::ImageStore& store, const engine::UnpackedLayer& place, const std::string& digest);

}  // namespace gfxstack::image
