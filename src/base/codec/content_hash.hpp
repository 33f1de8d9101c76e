#pragma once

#include <cstdint>
#include <memory>

#include "base/util/cursor.hpp"

struct XXH3_state_s;

namespace gfxstack::codec {

// A fast hash for telling contents apart. It is no defence against someone who wants a collision.
class ContentHasher {
 public:
  ContentHasher();

  void update(util::Bytes bytes);
  std::uint64_t finish() const;

 private:
  std::unique_ptr<XXH3_state_s, void (*)(XXH3_state_s*)> state_;
};

std::uint64_t content_hash(util::Bytes bytes);

}  // namespace gfxstack::codec
