#pragma once

// gzip or zstd in chunks that refer to nothing before them. So each core can compress one, and chunks that were
// compressed earlier can be put between others. The output does not depend on how many cores there are.

#include <deque>
#include <future>

#include "base/codec/compress.hpp"
#include "base/util/source.hpp"

namespace gfxstack::codec {

// What gzip's trailer says of the plain bytes.
struct Tally {
  std::uint64_t size = 0;
  std::uint32_t crc = 0;  // 0 for zstd, whose chunks have their own checksums
};

// A run of whole chunks.
struct Packed {
  util::SourcePtr chunks;
  Tally plain;
};

// Bare chunks. The sink is called once for each, in order, on the caller's thread.
class ChunkPacker {
 public:
  ChunkPacker(Compression compression, Sink sink);

  void write(util::Bytes bytes);
  // Ends a run: what comes next starts a chunk.
  Tally cut();
  // Waits for the work in hand, and so frees its memory. The output is the same with or without this.
  void rest();

  std::size_t chunks_started() const { return started_; }

 private:
  void start_chunk();
  void pass_on_until(std::size_t left);

  bool is_gzip_;
  Sink sink_;
  std::size_t most_at_once_;
  std::string chunk_;
  std::deque<std::future<std::string>> pending_;
  std::size_t started_ = 0;
  Tally run_;
};

// A whole stream of chunks.
class ChunkedEncoder final : public Encoder {
 public:
  ChunkedEncoder(Compression compression, Sink sink);

  void write(util::Bytes bytes) override { packer_.write(bytes); }
  void cut() { count(packer_.cut()); }
  // Gives what writing the plain bytes between two cuts would have given.
  void splice(const Packed& packed);
  void rest() { packer_.rest(); }
  void finish() override;

 private:
  void count(const Tally& run);

  bool is_gzip_;
  Sink sink_;
  ChunkPacker packer_;
  Tally whole_;
};

}  // namespace gfxstack::codec
