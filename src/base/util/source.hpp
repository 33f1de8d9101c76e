#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "base/util/stream.hpp"

namespace gfxstack::util {

class File;

// Bytes that can be read at any offset.
class Source {
 public:
  virtual ~Source() = default;
  virtual std::uint64_t size() const = 0;
  // Writes at least one byte. The caller keeps the buffer within size(), and not empty.
  virtual std::size_t read_some(std::uint64_t offset, std::span<char> buffer) const = 0;

  // Exactly `count` bytes; a FormatError names `what` if they lie outside.
  std::string read(std::uint64_t offset, std::uint64_t count, std::string_view what) const;
  // Up to `count` bytes from the start.
  std::string head(std::uint64_t count) const;
};

using SourcePtr = std::shared_ptr<const Source>;

// The bytes must outlive the source.
SourcePtr source_of(Bytes bytes);
SourcePtr source_of(File file);
// A FormatError names `what` if the part lies outside the whole.
SourcePtr slice(SourcePtr whole, std::uint64_t offset, std::uint64_t count, std::string_view what);

// Reads the source from `offset` to its end; skipping is free.
std::unique_ptr<Producer> producer_of(SourcePtr source, std::uint64_t offset = 0);
std::unique_ptr<Stream> stream_of(SourcePtr source, std::uint64_t offset = 0);

// One file's bytes as they are handed to a parser: always as a stream from the start, and at random where that is
// cheap.
struct Content {
  Input& input;
  std::uint64_t size = 0;
  SourcePtr source;  // null inside a stream
};

}  // namespace gfxstack::util
