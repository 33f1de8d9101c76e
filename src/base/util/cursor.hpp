#pragma once

#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>

#include "base/util/error.hpp"

namespace gfxstack::util {

// Borrowed binary data. A string view, because formats are full of magics and names to compare.
using Bytes = std::string_view;

// Reads untrusted bytes. Only take() touches the bounds, and it compares without adding, so nothing overflows.
class Cursor {
 public:
  // `what` names the structure in messages, and must outlive the cursor.
  Cursor(Bytes bytes, std::string_view what) : rest_(bytes), what_(what) {}

  Bytes take(std::uint64_t count) {
    if (count > rest_.size()) throw FormatError(std::string(what_) + " is cut short");
    const Bytes taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
  }

  Cursor& skip(std::uint64_t count) {
    take(count);
    return *this;
  }

  template <std::unsigned_integral T>
  T little() {
    const Bytes bytes = take(sizeof(T));
    std::uint64_t value = 0;
    for (std::size_t i = 0; i < sizeof(T); ++i) value |= std::uint64_t{static_cast<unsigned char>(bytes[i])} << (8 * i);
    return static_cast<T>(value);
  }

  template <std::unsigned_integral T>
  T big() {
    std::uint64_t value = 0;
    for (const char byte : take(sizeof(T))) value = value << 8U | static_cast<unsigned char>(byte);
    return static_cast<T>(value);
  }

  std::uint8_t u8() { return little<std::uint8_t>(); }
  std::uint16_t u16() { return little<std::uint16_t>(); }
  std::uint32_t u32() { return little<std::uint32_t>(); }
  std::uint64_t u64() { return little<std::uint64_t>(); }

  // Text up to a NUL, which is consumed.
  std::string_view c_string() {
    const Bytes text = take(rest_.find('\0'));
    take(1);
    return text;
  }

  Bytes rest() const { return rest_; }
  bool empty() const { return rest_.empty(); }

 private:
  Bytes rest_;
  std::string_view what_;
};

// Whether [offset, offset + size) lies within `total` bytes.
constexpr bool fits(std::uint64_t offset, std::uint64_t size, std::uint64_t total) {
  return offset <= total && size <= total - offset;
}

inline constexpr std::uint64_t kKiB = 1024;
inline constexpr std::uint64_t kMiB = 1024 * kKiB;
inline constexpr std::uint64_t kGiB = 1024 * kMiB;

}  // namespace gfxstack::util
