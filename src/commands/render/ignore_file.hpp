#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/util/file.hpp"

namespace gfxstack::render {

// The patterns of a .containerignore or .dockerignore, which match as they do in Docker: from the file's own folder,
// with `**` for any number of folders and `!` for an exception. The last pattern that matches decides.
class IgnoreFile {
 public:
  explicit IgnoreFile(const util::Path& file);

  const util::Path& file() const { return file_; }
  // Returns whether the path, or a folder above it, is excluded. `path` is relative to the file's folder.
  bool excludes(const util::Path& path) const;
  bool has_exceptions() const;

 private:
  struct Pattern {
    std::vector<std::string> names;
    bool is_exception = false;
  };

  util::Path file_;
  std::vector<Pattern> patterns_;
};

}  // namespace gfxstack::render
