#include "base/util/parallel.hpp"

#include <sched.h>

#include <algorithm>
#include <exception>
#include <thread>
#include <vector>

namespace gfxstack::util {

std::size_t usable_cores() {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) != 0) return std::thread::hardware_concurrency();
  return static_cast<std::size_t>(CPU_COUNT(&cores));
}

void run_in_parallel(std::size_t count, std::size_t most_threads, std::atomic<bool>& cancelled,
                     const std::function<void(std::size_t)>& job) {
  std::atomic<std::size_t> next{0};
  std::exception_ptr failure;
  const auto work = [&] {
    try {
      for (std::size_t index = next++; index < count && !cancelled; index = next++) job(index);
    } catch (...) {
      if (!cancelled.exchange(true)) failure = std::current_exception();
    }
  };
  std::vector<std::jthread> others;
  while (others.size() + 1 < std::min({count, most_threads, usable_cores()})) others.emplace_back(work);
  work();
  others.clear();
  if (failure) std::rethrow_exception(failure);
}

}  // namespace gfxstack::util
