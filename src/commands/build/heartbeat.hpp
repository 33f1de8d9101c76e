#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <string>
#include <string_view>
#include <thread>

namespace gfxstack::build {

// Says at intervals that an activity is still going on, so that nobody takes a long step for a hung one.
class Heartbeat {
 public:
  // `say` is called from another thread.
  Heartbeat(std::chrono::milliseconds interval, std::function<void(std::string_view)> say);

  void start(std::string_view activity);
  // Takes the latest line of the activity's output.
  void hear(std::string_view line);

 private:
  using Clock = std::chrono::steady_clock;

  void beat(const std::stop_token& stop);

  const std::chrono::milliseconds interval_;
  const std::function<void(std::string_view)> say_;
  std::mutex mutex_;
  std::condition_variable_any wakeup_;
  std::string activity_;
  std::string last_line_;
  Clock::time_point started_;
  std::jthread thread_;  // last, so that it stops before the others go
};

}  // namespace gfxstack::build
