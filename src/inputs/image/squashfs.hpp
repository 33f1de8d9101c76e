#pragma once

// SquashFS, through libsquashfuse. Every block is compressed by itself, so files can be read at random.

#include <memory>
#include <string>

#include "base/util/file.hpp"
#include "inputs/image/artifact.hpp"

namespace gfxstack::image {

bool starts_squashfs(util::Bytes head);

// For one thread at a time. Damage is an Error, never a FormatError, which a file's parser would take for its own.
class SquashFs {
 public:
  // The file system lies in `size` bytes at `offset`.
  SquashFs(util::File file, std::uint64_t offset, std::uint64_t size);

  void visit_all(const Visitor& visit, Meter& meter) const;
  // A regular file, or null. Symbolic links are not followed.
  util::SourcePtr open(const std::string& path) const;
  // The names in a folder, sorted; none if there is no such folder.
  std::vector<std::string> list(const std::string& path) const;

 private:
  std::shared_ptr<class SquashVolume> volume_;
};

}  // namespace gfxstack::image
