#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/util/file.hpp"
#include "base/util/source.hpp"

namespace gfxstack::binary {

// A parser wanted bytes that had gone by. The file may be sound: reading it again in full will tell.
class BytesNotKept : public util::FormatError {
 public:
  BytesNotKept() : FormatError("its layout is too unusual to be read from a stream in one pass") {}
};

// The parts of a streamed file that were worth keeping. Past a fixed amount they go to an unlinked file.
class Excerpt final : public util::Source {
 public:
  explicit Excerpt(std::uint64_t size) : size_(size) {}

  // Offsets must not go down. Bytes that are kept already are passed over.
  void keep(std::uint64_t offset, util::Bytes bytes);
  // Keeps what the file's stream brings before `end`.
  void keep_until(std::uint64_t end, util::Input& input);

  std::uint64_t size() const override { return size_; }
  std::size_t read_some(std::uint64_t offset, std::span<char> buffer) const override;

 private:
  struct Piece {
    std::uint64_t offset = 0;
    std::uint64_t size = 0;
    std::string bytes;  // empty if spilled
    std::uint64_t spill_offset = 0;
  };

  std::uint64_t size_;
  std::vector<Piece> pieces_;
  std::uint64_t in_memory_ = 0;
  std::uint64_t spilled_ = 0;
  util::File spill_;
};

// All of a streamed file, for reading at random.
util::SourcePtr keep_whole(util::Input& input, std::uint64_t size);

}  // namespace gfxstack::binary
