#pragma once

// The driver and the sweep are loaded into other people's programs, whose C++ run time may be any or none. So they use
// no heap, no exceptions and only what C++ has in headers. glibc_symbols.txt lists all that they take from glibc.

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <ctime>
#include <string_view>

namespace gfxstack::stand_in {

// Text of a fixed capacity. What does not fit is dropped.
template <std::size_t Capacity>
class Text {
 public:
  Text() { bytes_[0] = '\0'; }

  Text& operator<<(std::string_view more) {
    size_ += more.copy(bytes_.data() + size_, Capacity - 1 - size_);
    bytes_[size_] = '\0';
    return *this;
  }

  Text& operator<<(std::uint64_t number) {
    if (number >= 10) *this << number / 10;
    const char digit = static_cast<char>('0' + number % 10);
    return *this << std::string_view(&digit, 1);
  }

  std::string_view view() const { return {bytes_.data(), size_}; }
  const char* c_str() const { return bytes_.data(); }

 private:
  std::array<char, Capacity> bytes_;
  std::size_t size_ = 0;
};

using PathText = Text<4096>;

// Returns the number with which the text starts, in that base.
inline std::uint64_t leading_number(std::string_view text, std::uint64_t base = 10) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::uint64_t number = 0;
  for (const char c : text) {
    if (kDigits.find(c) >= base) break;
    number = number * base + kDigits.find(c);
  }
  return number;
}

inline bool contains(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

template <class T>
T* at_address(std::uint64_t address) {
  return reinterpret_cast<T*>(address);  // NOLINT(performance-no-int-to-ptr): the kernel's interface has numbers
}

inline std::uint64_t nanoseconds_now() {
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC_RAW, &time);
  return static_cast<std::uint64_t>(time.tv_sec) * 1'000'000'000 + static_cast<std::uint64_t>(time.tv_nsec);
}

// A counter on which threads can sleep until it changes.
class Counter {
 public:
  std::uint32_t value() const { return value_.load(); }

  void advance() {
    value_.fetch_add(1);
    syscall(SYS_futex, &value_, FUTEX_WAKE_PRIVATE, INT32_MAX, nullptr, nullptr, 0);
  }

  void sleep_while(std::uint32_t seen, std::int64_t most_microseconds) {
    const timespec limit{most_microseconds / 1'000'000, most_microseconds % 1'000'000 * 1000};
    syscall(SYS_futex, &value_, FUTEX_WAIT_PRIVATE, seen, &limit, nullptr, 0);
  }

 private:
  std::atomic<std::uint32_t> value_{0};
};

}  // namespace gfxstack::stand_in
