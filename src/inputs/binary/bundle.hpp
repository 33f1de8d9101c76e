#pragma once

// The containers that hold one piece of code for several targets. All integers are little-endian.
//
// Plain bundle (clang/docs/ClangOffloadBundler.rst)
//   "__CLANG_OFFLOAD_BUNDLE__", u64 count; per entry u64 offset, u64 size, u64 length, and an id of that length,
//   such as hipv4-amdgcn-amd-amdhsa--gfx90a:xnack-. Its length is not stored: it ends with its last payload.
// Compressed bundle (llvm/lib/Object/OffloadBundle.cpp)
//   "CCOB", u16 version, u16 method (zlib, zstd), the total size (absent in version 1, u32 in 2, u64 in 3), the
//   inflated size (u32; u64 in 3), an 8-byte hash, and then one frame that inflates to a plain bundle.
// Offload binary (llvm/include/llvm/Object/OffloadBinary.h)
//   10 FF 10 AD, u32 version, u64 size, u64 offset of the entries, u64 their size (version 1) or count (2).
//   An entry points to its image and to key-value strings, of which "arch" is the target.
//
// The magics also occur by chance inside payloads, so a container's end is always taken from its own fields.

#include <cstring>
#include <optional>
#include <span>
#include <string_view>

#include "inputs/binary/gpu_code.hpp"

namespace gfxstack::binary {

inline constexpr std::string_view kPlainMagic = "__CLANG_OFFLOAD_BUNDLE__";
inline constexpr std::string_view kCompressedMagic = "CCOB";
inline constexpr std::string_view kOffloadBinaryMagic = "\x10\xff\x10\xad";

inline constexpr std::size_t kMostBundles = 100'000;  // in one file

// Looks at four bytes.
inline bool may_start_container(const char* bytes) {
  return std::memcmp(bytes, kPlainMagic.data(), 4) == 0 || std::memcmp(bytes, kCompressedMagic.data(), 4) == 0 ||
         std::memcmp(bytes, kOffloadBinaryMagic.data(), 4) == 0;
}

// The first place in `chunk` where one may start, or else its end. Containers are at least 8-aligned, and `chunk`
// starts at `position` of its file.
inline std::size_t find_container(util::Bytes chunk, std::uint64_t position) {
  for (std::size_t at = (8 - position % 8) % 8; at < chunk.size(); at += 8)
    if (at + 4 > chunk.size() || may_start_container(chunk.data() + at)) return at;
  return chunk.size();
}

// Whether a file with this start is a container, and not text that begins like one.
bool starts_container(util::Bytes head);

// Reads the container at the input's position and stops at its end, which must lie within `room` bytes.
// Entries for the host or for other makers' GPUs are left out. If its table is unsound, nothing is consumed.
Bundle read_container(util::Input& input, std::uint64_t room, const ReadOptions& options);

// Replaces the entries' inflated sizes by their shares of the `stored` bytes.
void share_stored_bytes(std::span<Bundle> bundles, std::uint64_t stored);

// The target id in an entry's id, if it is for an AMD GPU.
std::optional<std::string> target_in_entry_id(std::string_view id);

}  // namespace gfxstack::binary
