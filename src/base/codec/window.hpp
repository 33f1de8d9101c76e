#pragma once

#include <span>

namespace gfxstack::codec {

// Memory for the window of a zstd decoder, which is borrowed for as long as this object lives. An image has thousands
// of compressed bundles, and getting new pages from the kernel for each took as long as inflating them. There are two
// windows, which bounds the memory, so the constructor waits until one is free.
class Window {
 public:
  Window();
  ~Window();
  Window(const Window&) = delete;
  Window& operator=(const Window&) = delete;

  std::span<char> memory() const { return memory_; }

 private:
  std::span<char> memory_;
};

}  // namespace gfxstack::codec
