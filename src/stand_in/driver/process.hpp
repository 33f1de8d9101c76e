#pragma once

namespace gfxstack::stand_in {

// Prepares a process that has started to use the GPU: it notes its copy of HIP, watches for a crash, and sees to it
// that a forked child starts afresh.
void start_watching();

}  // namespace gfxstack::stand_in
