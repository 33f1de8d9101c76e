#include "base/codec/chunks.hpp"

#include <isa-l/crc.h>
#include <zlib.h>

#include <algorithm>
#include <utility>

#include "base/codec/deflate_blocks.hpp"
#include "base/util/parallel.hpp"

namespace gfxstack::codec {
namespace {

using util::Bytes;
using namespace std::string_view_literals;

constexpr std::size_t kChunk = 2 * util::kMiB;
constexpr std::size_t kSmallestForAThread = 64 * util::kKiB;
constexpr std::size_t kMostChunksAtOnce = 16;

}  // namespace

ChunkPacker::ChunkPacker(Compression compression, Sink sink)
    : is_gzip_(compression == Compression::gzip),
      sink_(std::move(sink)),
      most_at_once_(std::min(util::usable_cores() + 1, kMostChunksAtOnce)) {}

void ChunkPacker::write(Bytes bytes) {
  while (!bytes.empty()) {
    const Bytes part = bytes.substr(0, kChunk - chunk_.size());
    if (is_gzip_) run_.crc = crc32_gzip_refl(run_.crc, reinterpret_cast<const std::uint8_t*>(part.data()), part.size());
    run_.size += part.size();
    if (chunk_.size() + part.size() >= kSmallestForAThread) chunk_.reserve(kChunk);
    chunk_.append(part);
    bytes.remove_prefix(part.size());
    if (chunk_.size() == kChunk) start_chunk();
  }
}

Tally ChunkPacker::cut() {
  if (!chunk_.empty()) start_chunk();
  return std::exchange(run_, {});
}

void ChunkPacker::rest() {
  pass_on_until(0);
  chunk_.shrink_to_fit();
}

void ChunkPacker::start_chunk() {
  pass_on_until(most_at_once_ - 1);
  const auto when = chunk_.size() < kSmallestForAThread ? std::launch::deferred : std::launch::async;
  pending_.push_back(std::async(when, is_gzip_ ? deflate_blocks : checked_zstd_frame, std::exchange(chunk_, {})));
  ++started_;
}

void ChunkPacker::pass_on_until(std::size_t left) {
  for (; pending_.size() > left; pending_.pop_front()) sink_(pending_.front().get());
}

ChunkedEncoder::ChunkedEncoder(Compression compression, Sink sink)
    : is_gzip_(compression == Compression::gzip), sink_(std::move(sink)), packer_(compression, sink_) {
  if (is_gzip_) sink_("\x1f\x8b\x08\0\0\0\0\0\0\xff"sv);
}

void ChunkedEncoder::splice(const Packed& packed) {
  cut();
  rest();
  util::Input input(util::stream_of(packed.chunks));
  for (Bytes bytes; !(bytes = input.take()).empty();) sink_(bytes);
  count(packed.plain);
}

void ChunkedEncoder::finish() {
  cut();
  rest();
  if (!is_gzip_) return;
  std::string end("\x01\0\0\xff\xff"sv);  // a last block, stored and empty
  for (const std::uint32_t field : {whole_.crc, static_cast<std::uint32_t>(whole_.size)})
    for (unsigned shift = 0; shift < 32; shift += 8) end += static_cast<char>(field >> shift);
  sink_(end);
}

void ChunkedEncoder::count(const Tally& run) {
  whole_.crc = static_cast<std::uint32_t>(crc32_combine(whole_.crc, run.crc, static_cast<z_off_t>(run.size)));
  whole_.size += run.size;
}

}  // namespace gfxstack::codec
