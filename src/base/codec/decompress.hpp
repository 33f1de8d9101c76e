#pragma once

#include <memory>
#include <span>

#include "base/util/stream.hpp"

namespace gfxstack::codec {

enum class Compression { none, gzip, zlib, zstd, xz, bzip2 };

// By magic, from at least six bytes. zlib has none, so it is never the answer.
Compression sniff_compression(util::Bytes head);

enum class Frames { one, all };

// Inflates from `input`, which must outlive the result and is consumed exactly as far as the data goes.
// Damaged or truncated data is a FormatError. A zstd decoder keeps its window in `window` if it fits there.
std::unique_ptr<util::Producer> decompress(util::Input& input, Compression compression, Frames frames = Frames::all,
                                           std::span<char> window = {});

}  // namespace gfxstack::codec
