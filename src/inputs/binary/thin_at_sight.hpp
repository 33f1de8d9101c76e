#pragma once

// Thinning for a file that goes by for the first time. Its section table comes last, so the first bundle is taken for
// the start of .hip_fatbin, and that is confirmed at the end.

#include "inputs/binary/gpu_code.hpp"
#include "inputs/binary/thin_bundle.hpp"

namespace gfxstack::binary {

struct ThinnedStream {
  util::SourcePtr thin;    // what thin_file() gives for the same choices; null if the file was left alone
  util::SourcePtr passed;  // of a file that was left alone, what has been consumed
  Extent fatbin;
};

// Leaves a file alone unless its first bundle has both chosen entries and others. If thinning then fails, that is a
// FormatError, and the bytes are gone.
ThinnedStream thin_at_sight(util::Input& input, std::uint64_t size, const EntryChoice& choose);

}  // namespace gfxstack::binary
