#include "base/codec/window.hpp"

#include <sys/mman.h>

#include <condition_variable>
#include <mutex>
#include <new>
#include <vector>

#include "base/codec/compress.hpp"

namespace gfxstack::codec {
namespace {

constexpr int kWindows = 2;
// The decoder also keeps a few blocks of input and output there.
constexpr std::size_t kWindowBytes = kFrameWindow + 2 * util::kMiB;

struct WindowPool {
  std::mutex mutex;
  std::condition_variable returned;
  std::vector<std::span<char>> idle;
  int made = 0;
};

WindowPool& pool() {
  static WindowPool windows;
  return windows;
}

// The pages take memory only once they are written. Huge pages speed up the decoder's reads of distant matches.
std::span<char> new_window() {
  void* start = mmap(nullptr, kWindowBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) throw std::bad_alloc();
  madvise(start, kWindowBytes, MADV_HUGEPAGE);
  return {static_cast<char*>(start), kWindowBytes};
}

}  // namespace

Window::Window() {
  std::unique_lock lock(pool().mutex);
  pool().returned.wait(lock, [] { return !pool().idle.empty() || pool().made < kWindows; });
  if (pool().idle.empty()) {
    pool().idle.push_back(new_window());
    ++pool().made;
  }
  memory_ = pool().idle.back();
  pool().idle.pop_back();
}

Window::~Window() {
  const std::scoped_lock lock(pool().mutex);
  pool().idle.push_back(memory_);
  pool().returned.notify_one();
}

}  // namespace gfxstack::codec
