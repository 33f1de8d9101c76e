#pragma once

#include <string>
#include <vector>

#include "base/net/exchange.hpp"
#include "inputs/engine/image_file.hpp"
#include "inputs/image/blob.hpp"
#include "inputs/image/reference.hpp"

namespace gfxstack::image {

inline constexpr std::string_view kManifestType = "application/vnd.oci.image.manifest.v1+json";

// An OCI image that has no place yet.
struct NewImage {
  NewImage(const std::string& configuration, std::vector<Blob> its_layers);

  std::vector<Blob> layers;
  Blob config;
  Blob manifest;
};

// Writes a layout or an archive, but not a SIF, straight to the file's path. It uses up the staged layers.
void save_image(const NewImage& image, const engine::ImageFile& file);

// The tag is set last, so a push that fails leaves it as it was.
// `source_repository` is another one of the same registry that has some of the layers, or is empty.
void push_image(const NewImage& image, const Reference& reference, const net::Settings& network,
                const std::string& source_repository);
// Throws what the push would, if it is refused at the door.
void require_push_access(const Reference& reference, const net::Settings& network);

}  // namespace gfxstack::image
