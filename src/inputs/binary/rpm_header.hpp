#pragma once

// rpm describes a package by a header, both in a .rpm file and in its database. All numbers are big-endian:
//
//   u32 entries, u32 bytes of data
//   per entry: u32 tag, u32 type, u32 offset in the data, u32 count
//   the data

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/util/cursor.hpp"

namespace gfxstack::binary {

// It borrows the bytes. Damage is a FormatError, at the latest when the damaged value is asked for.
class RpmHeader {
 public:
  static constexpr std::uint64_t kLargest = 128 * util::kMiB;
  static constexpr std::size_t kCountsSize = 8;
  // Of the whole header, from its first kCountsSize bytes.
  static std::uint64_t size_from(util::Bytes counts);

  explicit RpmHeader(util::Bytes bytes);

  // The first value; empty if the tag is absent.
  std::string_view text(std::uint32_t tag) const;
  std::optional<std::uint64_t> number(std::uint32_t tag) const;

  std::string name() const;
  // [EPOCH:]VERSION-RELEASE
  std::string version() const;
  std::string architecture() const;
  // Absolute. They are spelt out here, which can multiply their size, so their bytes are taken from `budget`.
  std::vector<std::string> paths(std::uint64_t& budget) const;

 private:
  struct Field {
    std::uint32_t type = 0;
    std::uint32_t count = 0;
    util::Cursor values{{}, "an rpm header"};
  };

  Field find(std::uint32_t tag) const;

  util::Bytes entries_;
  util::Bytes data_;
};

}  // namespace gfxstack::binary
