#pragma once

// The heads of plain and compressed bundles, read and written. bundle.hpp has the formats.

#include <string>
#include <vector>

#include "base/codec/decompress.hpp"

namespace gfxstack::binary {

inline constexpr std::uint64_t kMostEntries = 1024;
inline constexpr std::uint64_t kLongestId = 1024;

struct BundleRow {
  std::string id;
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
};

struct BundleTable {
  std::vector<BundleRow> rows;
  std::uint64_t size = 0;  // of the whole bundle
};

// Neither consumes anything. The bundle must lie within `room` bytes.
BundleTable peek_bundle_table(util::Input& input, std::uint64_t room);

struct CompressedHeader {
  std::uint16_t version = 0;
  codec::Compression compression = codec::Compression::zstd;
  std::size_t size = 0;     // of the header
  std::uint64_t total = 0;  // with the header; in version 1, all the room that there is
  std::uint64_t inflated_size = 0;
};

CompressedHeader peek_compressed_header(util::Input& input, std::uint64_t room);

std::string bytes_of(const std::vector<BundleRow>& rows);
// Of version 2 or 3. The hash is the start of `md5`, which is of the inflated bytes.
std::string bytes_of(const CompressedHeader& header, util::Bytes md5);

}  // namespace gfxstack::binary
