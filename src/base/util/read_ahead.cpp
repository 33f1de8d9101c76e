#include <array>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>
#include <utility>

#include "base/util/stream.hpp"

namespace gfxstack::util {
namespace {

// A ring of chunks. The consumer holds chunk `released_`; the producer writes chunk `produced_`.
class ReadAhead final : public Stream {
 public:
  explicit ReadAhead(std::unique_ptr<Producer> producer)
      : producer_(std::move(producer)), thread_([this] { produce(); }) {}

  ~ReadAhead() override {
    update([&] { abandoned_ = true; });
    thread_.join();
  }

  Bytes next() override {
    std::unique_lock lock(mutex_);
    if (std::exchange(holding_, false)) ++released_;
    // Each side wakes the other only for a batch of chunks: a wake-up costs as much as copying one.
    if (produced_ - released_ == kBatch) changed_.notify_all();
    changed_.wait(lock, [&] { return produced_ > released_ || finished_; });
    if (produced_ == released_) {
      if (failure_) std::rethrow_exception(failure_);
      return {};
    }
    holding_ = true;
    return chunks_[released_ % kChunks];
  }

 private:
  static constexpr std::size_t kChunks = 8;
  static constexpr std::size_t kBatch = kChunks / 2;
  static constexpr std::size_t kChunkSize = 256 * kKiB;

  template <class Change>
  void update(Change change) {
    const std::scoped_lock lock(mutex_);
    change();
    changed_.notify_all();
  }

  bool produce_one() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return produced_ - released_ < kChunks || abandoned_; });
    if (abandoned_) return false;
    const std::size_t slot = produced_ % kChunks;
    lock.unlock();
    buffers_[slot].resize(kChunkSize);
    chunks_[slot] = Bytes(buffers_[slot].data(), producer_->fill(buffers_[slot]));
    if (chunks_[slot].empty()) return false;
    lock.lock();
    if (++produced_ - released_ == kBatch) changed_.notify_all();
    return true;
  }

  void produce() {
    std::exception_ptr failure;
    try {
      while (produce_one()) {
      }
    } catch (...) {
      failure = std::current_exception();
    }
    update([&] {
      failure_ = failure;
      finished_ = true;
    });
  }

  std::unique_ptr<Producer> producer_;
  std::array<std::string, kChunks> buffers_;
  std::array<Bytes, kChunks> chunks_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::uint64_t produced_ = 0;
  std::uint64_t released_ = 0;
  bool holding_ = false;
  bool finished_ = false;
  bool abandoned_ = false;
  std::exception_ptr failure_;
  std::thread thread_;  // last, so that it starts when all else is ready
};

}  // namespace

std::unique_ptr<Stream> read_ahead(std::unique_ptr<Producer> producer) {
  return std::make_unique<ReadAhead>(std::move(producer));
}

}  // namespace gfxstack::util
