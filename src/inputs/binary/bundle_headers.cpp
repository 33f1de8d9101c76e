#include "inputs/binary/bundle_headers.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "inputs/binary/bundle.hpp"

namespace gfxstack::binary {
namespace {

using util::Cursor;
using util::FormatError;

constexpr std::uint64_t kLargestInflated = 64 * util::kGiB;
constexpr std::size_t kHashSize = 8;

std::string little(std::uint64_t value, unsigned size) {
  std::string bytes;
  for (unsigned i = 0; i < size; ++i) bytes += static_cast<char>(value >> (8 * i));
  return bytes;
}

}  // namespace

BundleTable peek_bundle_table(util::Input& input, std::uint64_t room) {
  std::uint64_t table_size = 0;
  const auto next = [&](std::uint64_t count) {
    const std::uint64_t start = std::exchange(table_size, table_size + count);
    Cursor table(input.peek(std::min(table_size, room)), "a bundle's table");
    return Cursor(table.skip(start).take(count), "a bundle's table");
  };
  if (next(kPlainMagic.size()).rest() != kPlainMagic) throw FormatError("a bundle has no magic");
  const std::uint64_t count = next(8).u64();
  if (count == 0 || count > kMostEntries)
    throw FormatError(fmt::format("a bundle claims {} entries; it must have 1 to {}", count, kMostEntries));
  BundleTable table;
  for (std::uint64_t i = 0; i < count; ++i) {
    Cursor row = next(24);
    const std::uint64_t offset = row.u64();
    const std::uint64_t size = row.u64();
    const std::uint64_t id_length = row.u64();
    if (id_length > kLongestId) throw FormatError("a bundle's table is damaged");
    table.rows.push_back({std::string(next(id_length).rest()), offset, size});
    if (!util::fits(offset, size, room)) throw FormatError("a bundle's entry lies beyond its end");
    table.size = std::max({table.size, table_size, offset + size});
  }
  return table;
}

CompressedHeader peek_compressed_header(util::Input& input, std::uint64_t room) {
  const util::Bytes head = input.peek(std::min<std::uint64_t>(room, 32));
  Cursor fields(head, "a compressed bundle's header");
  const std::uint16_t version = fields.skip(4).u16();
  const std::uint16_t method = fields.u16();
  if (version < 1 || version > 3 || method > 1)
    throw FormatError(fmt::format("compressed bundle version {} with method {} is not known", version, method));
  CompressedHeader header{version, method == 0 ? codec::Compression::zlib : codec::Compression::zstd};
  header.total = version == 1 ? room : version == 2 ? fields.u32() : fields.u64();
  header.inflated_size = version == 3 ? fields.u64() : fields.u32();
  header.size = head.size() - fields.skip(kHashSize).rest().size();
  if (header.total < header.size || header.total > room) throw FormatError("a compressed bundle is cut short");
  if (header.inflated_size > kLargestInflated) throw FormatError("a compressed bundle inflates to more than the limit");
  return header;
}

std::string bytes_of(const std::vector<BundleRow>& rows) {
  std::string bytes = std::string(kPlainMagic) + little(rows.size(), 8);
  for (const BundleRow& row : rows)
    bytes += little(row.offset, 8) + little(row.size, 8) + little(row.id.size(), 8) + row.id;
  return bytes;
}

std::string bytes_of(const CompressedHeader& header, util::Bytes md5) {
  const unsigned width = header.version == 3 ? 8 : 4;
  return std::string(kCompressedMagic) + little(header.version, 2) +
         little(header.compression == codec::Compression::zlib ? 0 : 1, 2) + little(header.total, width) +
         little(header.inflated_size, width) + std::string(md5.substr(0, kHashSize));
}

}  // namespace gfxstack::binary
