#pragma once

// Data that is read once, front to back. A Producer makes bytes, a Stream lends them in chunks, an Input parses them.

#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <span>
#include <string>

#include "base/util/cursor.hpp"

namespace gfxstack::util {

class Producer {
 public:
  virtual ~Producer() = default;
  // Writes at least one byte, or none at the end.
  virtual std::size_t fill(std::span<char> buffer) = 0;
  // Passes over up to `count` bytes if that is cheaper than making them, and says how many.
  virtual std::uint64_t jump(std::uint64_t /*count*/) { return 0; }
};

class Stream {
 public:
  virtual ~Stream() = default;
  // The next chunk, valid until the next call; empty at the end.
  virtual Bytes next() = 0;
  virtual std::uint64_t jump(std::uint64_t /*count*/) { return 0; }
};

std::unique_ptr<Producer> producer_of(std::function<std::size_t(std::span<char>)> fill);
std::unique_ptr<Stream> stream_of(std::function<Bytes()> next);

// Chunks start small and grow while reading goes on, so that a glance at a header costs little.
std::unique_ptr<Stream> buffered(std::unique_ptr<Producer> producer);

// Runs the producer in a thread of its own, a few chunks ahead. Its exceptions arrive in their turn.
std::unique_ptr<Stream> read_ahead(std::unique_ptr<Producer> producer);

class Input {
 public:
  static constexpr std::uint64_t kAll = std::numeric_limits<std::uint64_t>::max();

  explicit Input(std::unique_ptr<Stream> stream) : stream_(std::move(stream)) {}
  explicit Input(Bytes bytes) : chunk_(bytes) {}
  Input(const Input&) = delete;
  Input& operator=(const Input&) = delete;

  // A returned view lasts until the next call of available(), peek(), take() or skip().

  // What can be had without copying; empty at the end.
  Bytes available();
  // The next `count` bytes, left in place; fewer only at the end.
  Bytes peek(std::size_t count);
  // Passes over bytes that available() or peek() has shown.
  void consume(std::size_t count);
  // available(), consumed, but no more than `limit`.
  Bytes take(std::uint64_t limit = kAll);
  // Returns how many bytes there were to skip.
  std::uint64_t skip(std::uint64_t count = kAll);
  // Passes over NUL bytes, but not beyond the position `end`.
  void skip_zeros(std::uint64_t end);
  // Up to `count` bytes, copied.
  std::string read(std::uint64_t count);

  std::uint64_t position() const { return position_; }

 private:
  Bytes carried() const { return Bytes(carry_).substr(carry_start_); }

  std::unique_ptr<Stream> stream_;
  Bytes chunk_;
  std::string carry_;  // what peek() gathered across chunks; it precedes chunk_
  std::size_t carry_start_ = 0;
  std::uint64_t position_ = 0;
};

// The next `count` bytes of `input`, which must outlive the stream. It is consumed only as far as chunks are asked for.
std::unique_ptr<Stream> next_bytes(Input& input, std::uint64_t count);

// Shows all of `input` to two readers at once, without a copy. The follower runs in a thread of its own. If both throw,
// the leader's exception counts.
void read_together(Input& input, const std::function<void(Input&)>& leader,
                   const std::function<void(Input&)>& follower);

}  // namespace gfxstack::util
