#pragma once

namespace gfxstack::util {

// For work in which short-lived threads pass large buffers around. By default each thread frees into a heap of its own
// and large blocks go back to the kernel, so memory piles up and is faulted in again and again. It lasts until exit.
void share_freed_memory();

}  // namespace gfxstack::util
