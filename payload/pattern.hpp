#pragma once

// What is copied, and what it means when something else arrives.

#include <cstdint>
#include <cstdio>
#include <string>

#include "gpu_runtime.hpp"

namespace payload {

using Word = std::uint64_t;

// Laid over the pattern. They differ in every byte, so no byte of one stage can pass for another's.
constexpr Word kUnwritten = 0xFFFFFFFFFFFFFFFF;
constexpr Word kFirstRound = 0;
constexpr Word kLaterRounds = 0x5555555555555555;

// Before and after what is written, to catch a write that strays.
constexpr std::size_t kMarginBytes = 4096;
constexpr std::size_t kMarginWords = kMarginBytes / sizeof(Word);

// A bijection of the index: no word occurs twice, so data that is shifted by any distance is wrong.
__host__ __device__ inline Word pattern_word(Word seed, Word index) {
  Word word = (seed + index) * 0x9E3779B97F4A7C15;
  word = (word ^ (word >> 32U)) * 0xD6E8FEB86659FD93;
  return word ^ (word >> 32U);
}

// The content of a buffer of `words` words between two margins, for one test.
class Pattern {
 public:
  Pattern(Word seed, std::size_t words) : seed_(seed), words_(words) {}

  Word seed() const { return seed_; }

  void fill(Word* buffer, Word stage) const {
    for (std::size_t i = 0; i < all_words(); ++i) buffer[i] = pattern_word(seed_, i) ^ stage;
  }

  // Empty if the buffer holds `stage` between margins that are still unwritten. Offsets start after the first margin.
  std::string fault_in(const Word* buffer, Word stage) const {
    Damage inside;
    Damage margins;
    for (std::size_t i = 0; i < all_words(); ++i) {
      const bool is_inside = i >= kMarginWords && i < kMarginWords + words_;
      const Word found = buffer[i] ^ pattern_word(seed_, i);
      const Word expected = is_inside ? stage : kUnwritten;
      if (found != expected) (is_inside ? inside : margins).add(i, found, expected);
    }
    if (inside.bytes == 0)
      return margins.bytes == 0 ? "" : std::to_string(margins.bytes) + " bytes outside the destination were written";
    return std::to_string(inside.bytes) + " of " + std::to_string(words_ * sizeof(Word)) +
           " bytes are wrong, from offset " + std::to_string(inside.first - kMarginBytes) + ": " +
           nature_of(inside, reinterpret_cast<const unsigned char*>(buffer), stage);
  }

 private:
  static unsigned byte_of(Word word, std::size_t place) { return (word >> (8 * (place % sizeof(Word)))) & 0xFFU; }

  struct Damage {
    std::size_t bytes = 0;
    std::size_t first = 0;
    std::size_t unwritten = 0;
    std::size_t stale = 0;

    void add(std::size_t index, Word found, Word expected) {
      for (std::size_t place = 0; place < sizeof(Word); ++place) {
        const unsigned byte = byte_of(found, place);
        if (byte == byte_of(expected, place)) continue;
        if (bytes++ == 0) first = index * sizeof(Word) + place;
        if (byte == byte_of(kUnwritten, place)) ++unwritten;
        if (byte == byte_of(kFirstRound, place)) ++stale;
      }
    }
  };

  std::size_t all_words() const { return words_ + 2 * kMarginWords; }
  unsigned byte_at(std::size_t offset, Word stage) const {
    return byte_of(pattern_word(seed_, offset / sizeof(Word)) ^ stage, offset);
  }

  std::string nature_of(const Damage& damage, const unsigned char* bytes, Word stage) const {
    if (damage.unwritten == damage.bytes) return "they were never written";
    if (damage.stale == damage.bytes) return "they are stale, from the round before";
    constexpr std::size_t kProof = 8;
    for (std::size_t from = damage.first - kMarginBytes; from <= damage.first + kMarginBytes; ++from) {
      std::size_t same = 0;
      while (same < kProof && bytes[damage.first + same] == byte_at(from + same, stage)) ++same;
      if (same == kProof) return "the data there belongs at offset " + std::to_string(signed_offset(from));
    }
    char text[40];
    std::snprintf(text, sizeof text, "found 0x%02x for 0x%02x", bytes[damage.first], byte_at(damage.first, stage));
    return text;
  }

  static long long signed_offset(std::size_t offset) {
    return static_cast<long long>(offset) - static_cast<long long>(kMarginBytes);
  }

  Word seed_;
  std::size_t words_;
};

}  // namespace payload
