#pragma once

#include <string>
#include <string_view>

#include "base/util/file.hpp"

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
  // With its path made absolute. It is an Error if writing there would destroy a folder or a special file.
  ImageFile checked_for_writing() const;
  // Gives `made`, which is on the same file system, this one's path at once. A layout that is there keeps its other
  // images.
  void replace_with(const util::Path& made) const;
};

// Returns whether the name promises a package, a compressed file or a file system, none of which an ImageFile is.
bool names_archive(const util::Path& path);

}  // namespace gfxstack::engine
