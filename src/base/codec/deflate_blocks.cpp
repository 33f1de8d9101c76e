#include "base/codec/deflate_blocks.hpp"

#include <isa-l/igzip_lib.h>

#include <array>
#include <memory>

namespace gfxstack::codec {
namespace {

using util::Bytes;

constexpr std::size_t kStretch = 32 * util::kKiB;

// Whether a stretch looks compressed already, as most GPU code is. Deflating that gains next to nothing, and is slow to
// do and to undo. The test is how often two bytes of a sample are equal, which for noise is 1 in 256.
bool is_dense(Bytes stretch) {
  constexpr std::size_t kSpots = 32;
  constexpr std::size_t kSpot = 16;
  constexpr std::size_t kPairs = kSpots * kSpot * (kSpots * kSpot - 1) / 2;
  if (stretch.size() < kStretch) return false;
  std::array<std::uint16_t, 256> seen{};
  std::size_t equal_pairs = 0;
  for (std::size_t spot = 0; spot < kSpots; ++spot)
    for (const char byte : stretch.substr(spot * (kStretch / kSpots), kSpot))
      equal_pairs += seen[static_cast<std::uint8_t>(byte)]++;
  return equal_pairs < kPairs / 200;
}

void append_stored(Bytes stretch, std::string& packed) {
  packed += '\0';
  for (const std::size_t length : {stretch.size(), ~stretch.size()})
    packed.append({static_cast<char>(length), static_cast<char>(length >> 8U)});
  packed += stretch;
}

void append_deflated(Bytes plain, std::string& packed) {
  if (plain.empty()) return;
  const std::size_t room = plain.size() + plain.size() / 100 + util::kKiB;
  const auto memory = std::make_unique_for_overwrite<std::uint8_t[]>(ISAL_DEF_LVL2_DEFAULT + room);
  std::uint8_t* const output = memory.get() + ISAL_DEF_LVL2_DEFAULT;
  const auto state = std::make_unique<isal_zstream>();
  isal_deflate_stateless_init(state.get());
  state->level = 2;
  state->level_buf = memory.get();
  state->level_buf_size = ISAL_DEF_LVL2_DEFAULT;
  state->flush = FULL_FLUSH;
  state->next_in = reinterpret_cast<std::uint8_t*>(const_cast<char*>(plain.data()));
  state->avail_in = static_cast<std::uint32_t>(plain.size());
  state->next_out = output;
  state->avail_out = static_cast<std::uint32_t>(room);
  if (isal_deflate_stateless(state.get()) != COMP_OK) throw util::Error("ISA-L could not compress");
  packed.append(reinterpret_cast<const char*>(output), state->total_out);
}

}  // namespace

std::string deflate_blocks(Bytes plain) {
  std::string packed;
  packed.reserve(plain.size() + util::kKiB);
  std::size_t done = 0;
  for (std::size_t at = 0; at < plain.size(); at += kStretch) {
    if (!is_dense(plain.substr(at, kStretch))) continue;
    append_deflated(plain.substr(done, at - done), packed);
    append_stored(plain.substr(at, kStretch), packed);
    done = at + kStretch;
  }
  append_deflated(plain.substr(done), packed);
  return packed;
}

}  // namespace gfxstack::codec
