#include "inputs/binary/excerpt.hpp"

#include <algorithm>

namespace gfxstack::binary {

constexpr std::uint64_t kMemoryAllowance = 32 * util::kMiB;

void Excerpt::keep(std::uint64_t offset, util::Bytes bytes) {
  const std::uint64_t kept_until = pieces_.empty() ? 0 : pieces_.back().offset + pieces_.back().size;
  if (offset + bytes.size() <= kept_until || bytes.empty()) return;
  if (offset < kept_until) bytes.remove_prefix(kept_until - offset);
  Piece piece{.offset = std::max(offset, kept_until), .size = bytes.size(), .spill_offset = spilled_};
  if (in_memory_ + bytes.size() <= kMemoryAllowance) {
    piece.bytes = bytes;
    in_memory_ += bytes.size();
  } else {
    if (spilled_ == 0) spill_ = util::File::unlinked();
    spill_.write(bytes);
    spilled_ += bytes.size();
  }
  pieces_.push_back(std::move(piece));
}

void Excerpt::keep_until(std::uint64_t end, util::Input& input) {
  for (util::Bytes chunk; !(chunk = input.take(end - input.position())).empty();)
    keep(input.position() - chunk.size(), chunk);
}

std::size_t Excerpt::read_some(std::uint64_t offset, std::span<char> buffer) const {
  const auto after = std::ranges::upper_bound(pieces_, offset, {}, &Piece::offset);
  if (after == pieces_.begin()) throw BytesNotKept();
  const Piece& piece = *std::prev(after);
  const std::uint64_t within = offset - piece.offset;
  if (within >= piece.size) throw BytesNotKept();
  buffer = buffer.first(std::min(buffer.size(), piece.size - within));
  return piece.bytes.empty() ? spill_.read_at(piece.spill_offset + within, buffer)
                             : piece.bytes.copy(buffer.data(), buffer.size(), within);
}

util::SourcePtr keep_whole(util::Input& input, std::uint64_t size) {
  auto whole = std::make_shared<Excerpt>(size);
  whole->keep_until(size, input);
  return whole;
}

}  // namespace gfxstack::binary
