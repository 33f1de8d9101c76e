#pragma once

#include <vector>

#include "base/codec/chunks.hpp"
#include "base/util/file.hpp"

namespace gfxstack::slim {

// Compressed files that wait on disk, to be taken out in the order in which they came. They lie in volumes of a few
// megabytes, so that the space is given back as the result grows.
class Stash {
 public:
  struct Location {
    std::size_t volume = 0;
    std::size_t first_chunk = 0;
    std::size_t end_chunk = 0;
    codec::Tally plain;
  };

  // The volumes' names start with `stem`.
  Stash(util::Path stem, codec::Compression compression);
  ~Stash();
  Stash(const Stash&) = delete;
  Stash& operator=(const Stash&) = delete;

  void write(util::Bytes bytes);
  Location end_file();
  // After the last file.
  void close();

  // This file and all before it are gone afterwards.
  void take(const Location& location, const std::function<void(const codec::Packed&)>& use);

 private:
  util::Path path_of(std::size_t volume) const;
  void remove_before(std::size_t volume);

  util::Path stem_;
  util::File open_volume_;
  std::uint64_t plain_in_volume_ = 0;
  std::vector<std::size_t> first_chunks_{0};  // of each volume, and of the one to come
  std::vector<std::uint64_t> chunk_offsets_{0};
  std::size_t next_file_ = 0;  // its first chunk
  std::size_t removed_ = 0;
  codec::ChunkPacker packer_;
};

}  // namespace gfxstack::slim
