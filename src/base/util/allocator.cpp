#include "base/util/allocator.hpp"

#include <malloc.h>

namespace gfxstack::util {

void share_freed_memory() {
  constexpr int kLargestFromHeap = 32 << 20;  // glibc allows no more
  constexpr int kMostUnused = 128 << 20;
  mallopt(M_ARENA_MAX, 1);
  mallopt(M_MMAP_THRESHOLD, kLargestFromHeap);
  mallopt(M_TRIM_THRESHOLD, kMostUnused);
}

}  // namespace gfxstack::util
