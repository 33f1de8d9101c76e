#pragma once

// Podman's driver `overlay` and Docker's `overlay2` keep each layer as a folder. Beside it they keep the headers of the
// tar stream that it came from, in the format of github.com/vbatts/tar-split, so that they can write that stream again.

#include <optional>
#include <string>
#include <vector>

#include "base/util/file.hpp"
#include "base/util/value.hpp"
#include "inputs/engine/kind.hpp"

namespace gfxstack::engine {

struct UnpackedLayer {
  util::Path folder;
  util::Path headers;  // the gzipped tar-split file
};

struct UnpackedImage {
  std::string config;                 // the document whose digest is the image's id
  std::vector<UnpackedLayer> layers;  // the lowest first
};

// Finds an image's files from the "GraphDriver" object of the engine's `image inspect`. Returns nothing if the engine
// has another driver, runs on another machine, or keeps its store from this user.
std::optional<UnpackedImage> find_unpacked_image(Kind engine, const std::string& id, const util::Value& driver);

}  // namespace gfxstack::engine
