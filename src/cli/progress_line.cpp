#include "cli/progress_line.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <chrono>
#include <condition_variable>
#include <mutex>

#include "base/util/text.hpp"

namespace gfxstack::cli {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds kInterval{200};

std::string describe(std::uint64_t done, std::uint64_t total, double seconds) {
  const double rate = static_cast<double>(done) / seconds;
  const std::string speed = util::human_bytes(static_cast<std::uint64_t>(rate)) + "/s";
  if (total < done || done == 0) return fmt::format("read {}, {}", util::human_bytes(done), speed);
  return fmt::format("read {} of {}, {}, {:.0f} s left", util::human_bytes(done), util::human_bytes(total), speed,
                     static_cast<double>(total - done) / rate);
}

void show(const std::stop_token& stop, const inventory::Progress& progress) {
  const Clock::time_point start = Clock::now();
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any stopping;
  bool shown = false;
  while (!stopping.wait_for(lock, stop, kInterval, [&] { return stop.stop_requested(); })) {
    const std::chrono::duration<double> elapsed = Clock::now() - start;
    std::fputs(("\r" + describe(progress.done, progress.total, elapsed.count()) + "\033[K").c_str(), stderr);
    shown = true;
  }
  if (shown) std::fputs("\r\033[K", stderr);
}

}  // namespace

ProgressLine::ProgressLine() {
  if (isatty(STDERR_FILENO) == 1 && util::environment_variable("TERM") != "dumb")
    thread_ = std::jthread([this](const std::stop_token& stop) { show(stop, progress_); });
}

}  // namespace gfxstack::cli
