#pragma once

// Writing results so that nothing is lost: a result appears whole or not at all, and what it replaces keeps its place.

#include <string_view>

#include "base/util/file.hpp"
#include "base/util/interrupt.hpp"

namespace gfxstack::util {

// A new private folder inside `parent`, which is removed with all that it holds. Making one also removes those that
// killed runs left in the same place.
class ScratchFolder {
 public:
  explicit ScratchFolder(const Path& parent = temporary_folder());
  ~ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  const Path& path() const { return path_; }

 private:
  InterruptGuard guard_;
  Path path_;
  File lock_;  // held for as long as the folder is in use
};

// Keeps other runs from changing a folder's shared files while it lives. A file system without locks gives no
// protection.
class FolderLock {
 public:
  explicit FolderLock(const Path& folder);

 private:
  File folder_;
};

// Returns the absolute path of what writing to `path` would change: every link is followed, a dangling one too.
Path real_path(const Path& path);

// Returns whether `inner` is `outer` or lies below it. Links and hard links count as what they lead to.
bool lies_within(const Path& inner, const Path& outer);

// Renames `made` to `destination`, which must be a real_path(). It gets the mode and owner of the file that it
// replaces.
void replace_file(const Path& made, const Path& destination);

// A file or folder that gets its name only when it is whole: make it at path(), then commit().
class PendingOutput {
 public:
  explicit PendingOutput(const Path& destination)
      : destination_(real_path(destination)), scratch_(destination_.parent_path()) {}

  Path path() const { return scratch_.path() / "output"; }
  void commit() const { replace_file(path(), destination_); }

 private:
  Path destination_;
  ScratchFolder scratch_;
};

void write_file_atomically(const Path& path, std::string_view content);

}  // namespace gfxstack::util
