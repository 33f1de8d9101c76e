#include "base/codec/content_hash.hpp"

#include <xxhash.h>
// Where the library has it, this header makes the same calls use the widest instructions of the processor.
#if defined(__x86_64__) && __has_include(<xxh_x86dispatch.h>)
#include <xxh_x86dispatch.h>
#endif

#include <new>

namespace gfxstack::codec {

ContentHasher::ContentHasher() : state_(XXH3_createState(), [](XXH3_state_s* state) { XXH3_freeState(state); }) {
  if (!state_) throw std::bad_alloc();
  XXH3_64bits_reset(state_.get());
}

void ContentHasher::update(util::Bytes bytes) { XXH3_64bits_update(state_.get(), bytes.data(), bytes.size()); }
std::uint64_t ContentHasher::finish() const { return XXH3_64bits_digest(state_.get()); }
std::uint64_t content_hash(util::Bytes bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

}  // namespace gfxstack::codec
