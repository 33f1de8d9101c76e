#pragma once

// The calls into libsquashfuse. The library trusts the offsets and indexes that it finds, so each is checked here
// before it is handed back.

#include <deque>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "base/util/file.hpp"
#include "inputs/image/artifact.hpp"

struct sqfs;
struct sqfs_inode;

namespace gfxstack::image {

class SquashVolume {
 public:
  using InodeId = std::uint64_t;

  // A run of a file's bytes: a whole block, or the tail that shares a block with others.
  struct Extent {
    std::uint64_t position = 0;
    std::uint32_t header = 0;  // the stored size, and whether it is compressed; 0 for a hole
    std::uint32_t offset = 0;  // within the inflated block
    std::uint32_t size = 0;
  };

  struct Inode {
    Entry entry;  // without a path
    bool has_other_names = false;
  };

  SquashVolume(util::File file, std::uint64_t offset, std::uint64_t size);
  ~SquashVolume();
  SquashVolume(const SquashVolume&) = delete;
  SquashVolume& operator=(const SquashVolume&) = delete;

  InodeId root() const;
  std::uint32_t block_size() const;
  std::uint64_t stored_bytes() const { return size_; }

  Inode inode(InodeId id);
  Attributes attributes(InodeId id);
  // Empty unless it is a folder.
  std::map<std::string, InodeId> children(InodeId id);
  // Of a regular file, in order. All but the last are block_size() long.
  std::vector<Extent> extents(InodeId id);
  // Valid until the next call.
  util::Bytes bytes_of(const Extent& extent);

 private:
  std::size_t metadata_size(std::uint64_t position);
  void require_table(const std::uint64_t* blocks, std::uint64_t bytes);
  void load(InodeId id, sqfs_inode& inode);

  util::File file_;
  std::uint64_t size_;
  std::unique_ptr<sqfs, void (*)(sqfs*)> fs_;
  std::map<std::uint64_t, std::size_t> metadata_sizes_;
  std::deque<std::pair<std::uint64_t, std::string>> recent_blocks_;
  std::string zeros_;
};

}  // namespace gfxstack::image
