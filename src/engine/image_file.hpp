#pragma once

#include <string>
#include <string_view>

#include "util/file.hpp"

namespace gfxstack::engine {

// Where an image is saved outside an engine.
struct ImageFile {
  enum class Format { docker_archive, oci_archive, oci_layout, sif };

  Format format = Format::docker_archive;
  util::Path path;
  std::string name;  // of the image inside; may be empty

  // TRANSPORT:PATH[:NAME], as skopeo reads it. A plain path is a docker-archive, which every engine can write and load,
  // unless it ends in .sif.
  static ImageFile parse(std::string_view text);
  // Without the name.
  std::string location() const;
};

}  // namespace gfxstack::engine
