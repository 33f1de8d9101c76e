#include <condition_variable>
#include <future>
#include <mutex>

#include "base/util/stream.hpp"

namespace gfxstack::util {
namespace {

// Lends each chunk of a leader to a follower in another thread.
class Handover {
 public:
  // The leader may move on only after this.
  void take_back() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return state_ == State::asked || follower_left_; });
  }

  void lend(Bytes chunk) {
    update([&] {
      chunk_ = chunk;
      state_ = State::lent;
    });
  }

  Bytes borrow() {
    std::unique_lock lock(mutex_);
    if (state_ == State::taken) state_ = State::asked;
    changed_.notify_all();
    changed_.wait(lock, [&] { return state_ == State::lent || leader_left_; });
    if (state_ != State::lent) throw Error("cancelled");
    // The end stays lent, for whoever asks again.
    if (!chunk_.empty()) state_ = State::taken;
    return chunk_;
  }

  void leader_leaves() {
    update([&] { leader_left_ = true; });
  }

  void follower_leaves() {
    update([&] { follower_left_ = true; });
  }

 private:
  enum class State { asked, lent, taken };

  template <class Change>
  void update(Change change) {
    {
      const std::scoped_lock lock(mutex_);
      change();
    }
    changed_.notify_all();
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  State state_ = State::asked;
  Bytes chunk_;
  bool leader_left_ = false;
  bool follower_left_ = false;
};

}  // namespace

void read_together(Input& input, const std::function<void(Input&)>& leader,
                   const std::function<void(Input&)>& follower) {
  Handover handover;
  std::future<void> following = std::async(std::launch::async, [&] {
    Input borrowed(stream_of([&] { return handover.borrow(); }));
    try {
      follower(borrowed);
    } catch (...) {
      handover.follower_leaves();
      throw;
    }
    handover.follower_leaves();
  });
  bool has_ended = false;
  Input lent(stream_of([&] {
    if (has_ended) return Bytes();
    handover.take_back();
    const Bytes chunk = input.take();
    handover.lend(chunk);
    has_ended = chunk.empty();
    return chunk;
  }));
  try {
    leader(lent);
    lent.skip();
  } catch (...) {
    handover.leader_leaves();
    following.wait();
    throw;
  }
  following.get();
}

}  // namespace gfxstack::util
