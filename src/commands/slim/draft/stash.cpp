#include "commands/slim/draft/stash.hpp"

#include <fmt/core.h>

namespace gfxstack::slim {

constexpr std::uint64_t kFullVolume = 32 * util::kMiB;  // before compression

Stash::Stash(util::Path stem, codec::Compression compression)
    : stem_(std::move(stem)), packer_(compression, [this](util::Bytes chunk) {
        if (open_volume_.descriptor() < 0) open_volume_ = util::File::create(path_of(first_chunks_.size() - 1));
        open_volume_.write(chunk);
        chunk_offsets_.push_back(chunk_offsets_.back() + chunk.size());
      }) {}

Stash::~Stash() { remove_before(first_chunks_.size()); }

void Stash::write(util::Bytes bytes) { packer_.write(bytes); }

Stash::Location Stash::end_file() {
  Location location{.volume = first_chunks_.size() - 1, .first_chunk = next_file_, .plain = packer_.cut()};
  next_file_ = location.end_chunk = packer_.chunks_started();
  plain_in_volume_ += location.plain.size;
  if (plain_in_volume_ >= kFullVolume) close();
  return location;
}

void Stash::close() {
  packer_.rest();
  open_volume_ = {};
  plain_in_volume_ = 0;
  first_chunks_.push_back(next_file_);
}

void Stash::take(const Location& location, const std::function<void(const codec::Packed&)>& use) {
  remove_before(location.volume);
  const std::uint64_t start = chunk_offsets_.at(location.first_chunk);
  use({util::slice(util::source_of(util::File::open(path_of(location.volume))),
                   start - chunk_offsets_.at(first_chunks_.at(location.volume)),
                   chunk_offsets_.at(location.end_chunk) - start, "a drafted file"),
       location.plain});
  if (location.end_chunk == first_chunks_.at(location.volume + 1)) remove_before(location.volume + 1);
}

util::Path Stash::path_of(std::size_t volume) const { return fmt::format("{}-{}", stem_.string(), volume); }

void Stash::remove_before(std::size_t volume) {
  std::error_code ignored;
  for (; removed_ < volume; ++removed_) std::filesystem::remove(path_of(removed_), ignored);
}

}  // namespace gfxstack::slim
