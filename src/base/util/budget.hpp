#pragma once

#include <condition_variable>
#include <cstdint>
#include <mutex>

namespace gfxstack::util {

// An amount that threads share.
class Budget {
 public:
  explicit Budget(std::uint64_t total) : total_(total) {}

  // Waits until there is room, or nothing else is taken, and holds its part while it lives.
  class Share {
   public:
    Share(Budget& budget, std::uint64_t amount) : budget_(budget), amount_(amount) {
      std::unique_lock lock(budget_.mutex_);
      budget_.freed_.wait(lock, [&] { return budget_.taken_ == 0 || budget_.taken_ + amount_ <= budget_.total_; });
      budget_.taken_ += amount_;
    }
    ~Share() {
      const std::scoped_lock lock(budget_.mutex_);
      budget_.taken_ -= amount_;
      budget_.freed_.notify_all();
    }
    Share(const Share&) = delete;
    Share& operator=(const Share&) = delete;

   private:
    Budget& budget_;
    std::uint64_t amount_;
  };

 private:
  std::uint64_t total_;
  std::uint64_t taken_ = 0;
  std::mutex mutex_;
  std::condition_variable freed_;
};

}  // namespace gfxstack::util
