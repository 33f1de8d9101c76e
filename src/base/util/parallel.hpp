#pragma once

#include <atomic>
#include <cstddef>
#include <functional>

namespace gfxstack::util {

// A batch job or a container is often given fewer cores than the machine has.
std::size_t usable_cores();

// Starts jobs 0 to count - 1 in order, on one thread per core but at most `most_threads`. The first exception sets
// `cancelled`, which running jobs may watch, and is thrown when they have ended.
void run_in_parallel(std::size_t count, std::size_t most_threads, std::atomic<bool>& cancelled,
                     const std::function<void(std::size_t)>& job);

}  // namespace gfxstack::util
