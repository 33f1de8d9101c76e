#include "commands/build/heartbeat.hpp"

#include <fmt/core.h>

#include "base/util/text.hpp"

namespace gfxstack::build {

Heartbeat::Heartbeat(std::chrono::milliseconds interval, std::function<void(std::string_view)> say)
    : interval_(interval), say_(std::move(say)), thread_([this](const std::stop_token& stop) { beat(stop); }) {}

void Heartbeat::start(std::string_view activity) {
  const std::scoped_lock lock(mutex_);
  activity_ = activity;
  last_line_.clear();
  started_ = Clock::now();
  wakeup_.notify_all();
}

void Heartbeat::hear(std::string_view line) {
  const std::scoped_lock lock(mutex_);
  if (!util::trim(line).empty()) last_line_ = line;
}

void Heartbeat::beat(const std::stop_token& stop) {
  constexpr std::size_t kWidth = 80;
  std::unique_lock lock(mutex_);
  while (!stop.stop_requested()) {
    const Clock::time_point started = started_;
    if (wakeup_.wait_for(lock, stop, interval_, [&] { return started_ != started; }) || stop.stop_requested() ||
        activity_.empty())
      continue;
    const auto seconds = std::chrono::duration_cast<std::chrono::seconds>(Clock::now() - started_).count();
    say_(fmt::format("    still {}, {}:{:02}{}{}", activity_, seconds / 60, seconds % 60,
                     last_line_.empty() ? "" : " | ", util::one_line(last_line_, kWidth)));
  }
}

}  // namespace gfxstack::build
