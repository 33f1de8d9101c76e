#pragma once

#include <functional>
#include <memory>

#include "base/codec/decompress.hpp"

namespace gfxstack::codec {

using Sink = std::function<void(util::Bytes)>;

// Compresses into a sink, which it calls on the caller's thread.
class Encoder {
 public:
  virtual ~Encoder() = default;
  virtual void write(util::Bytes bytes) = 0;
  virtual void finish() = 0;
};

// One frame, with a checksum.
std::string checked_zstd_frame(util::Bytes bytes);

// Whether long stretches come again from far back. Searching for them costs zstd much time.
enum class FarRepeats { unlikely, likely };

// One zlib or zstd frame of exactly `size` bytes. zstd looks as far back as clang's bundler lets it.
std::unique_ptr<Encoder> frame_encoder(Compression compression, std::uint64_t size, FarRepeats repeats, Sink sink);

inline constexpr std::uint64_t kFrameWindow = 128 * util::kMiB;

}  // namespace gfxstack::codec
