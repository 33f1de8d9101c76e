#include "stand_in/driver/queues.hpp"

#include <pthread.h>
#include <csignal>
#include "stand_in/driver/copies.hpp"
#include "stand_in/driver/kernel_names.hpp"
#include "stand_in/driver/lock.hpp"
#include "stand_in/preload/basics.hpp"

namespace gfxstack::stand_in {
namespace {

// amd_signal_t of ROCr.
struct Signal {
  std::int64_t kind;
  std::atomic<std::int64_t> value;
  u64 event_mailbox, event_id, start_tick, end_tick;
};

struct Packet {
  enum Type : std::uint8_t { vendor = 0, invalid = 1, dispatch = 2, barrier_and = 3, barrier_or = 5 };

  std::atomic<std::uint16_t> header;  // its low byte is the type
  std::uint8_t vendor_format;
  std::array<u64, 6> words;
  Signal* completion;
};

static_assert(sizeof(Packet) == 64);

struct Queue {
  Packet* ring;  // null if the slot is free
  u64 size;
  std::atomic<u64>* read_index;
  std::atomic<u64>* write_index;
};

std::array<Queue, 1024> queues;
u32 queues_made = 0;
bool has_poller = false;
Counter wakeups;
Counter events;

bool has_passed(const Packet& barrier, bool needs_all) {
  int signals = 0;
  int done = 0;
  for (std::size_t index = 0; index < 5; ++index) {
    if (barrier.words[index] == 0) continue;
    ++signals;
    done += at_address<Signal>(barrier.words[index])->value.load() <= 0 ? 1 : 0;
  }
  return done == signals || (!needs_all && done > 0);
}

// AMD's own barrier compares a signal, under a mask, with a value.
bool has_value(const Packet& barrier) {
  if (barrier.words[0] == 0) return true;
  const std::int64_t value =
      at_address<Signal>(barrier.words[0])->value.load() & static_cast<std::int64_t>(barrier.words[2]);
  const auto wanted = static_cast<std::int64_t>(barrier.words[1]);
  const std::array<bool, 4> by_condition{value == wanted, value != wanted, value < wanted, value >= wanted};
  return by_condition[barrier.words[3] % 4];
}

// Returns false if the packet has to wait.
bool work_on(const Packet& packet) {
  constexpr std::uint8_t kBarrierValue = 2;
  const auto type = static_cast<std::uint8_t>(packet.header.load());
  if (type == Packet::barrier_and || type == Packet::barrier_or) return has_passed(packet, type == Packet::barrier_and);
  if (type == Packet::vendor) return packet.vendor_format != kBarrierValue || has_value(packet);
  if (type != Packet::dispatch) return type != Packet::invalid;
  const Launch launch{kernel_name(packet.words[3]), packet.words[4], static_cast<u32>(packet.words[0] >> 32U),
                      static_cast<u32>(packet.words[1])};
  if (!carry_out_own_kernel(launch)) count_launch(launch.name);
  return true;
}

bool retire_one(const Queue& queue) {
  if (queue.ring == nullptr) return false;
  const u64 index = queue.read_index->load();
  Packet& packet = queue.ring[index % queue.size];
  if (index >= queue.write_index->load() || !work_on(packet)) return false;
  Signal* const signal = packet.completion;
  packet.header.store(Packet::invalid);
  queue.read_index->store(index + 1);
  if (signal == nullptr) return true;
  // Programs divide by the time that a kernel took, so it is never zero.
  signal->start_tick = nanoseconds_now() / kNanosecondsPerTick;
  signal->end_tick = signal->start_tick + 100;
  signal->value.fetch_sub(1);
  raise_events();
  return true;
}

// Returns whether there was anything to do.
bool retire_some() {
  const DriverLock lock;
  bool did_some = false;
  for (u32 id = 0; id < queues_made; ++id)
    for (int count = 0; count < 256 && retire_one(queues[id]); ++count) did_some = true;
  return did_some;
}

// It polls less and less often while there is nothing to do, so that a waiting server looks idle.
void* poll_queues(void*) {
  constexpr std::int64_t kShortestPause = 20;
  constexpr std::int64_t kLongestPause = 2000;
  for (std::int64_t pause = kShortestPause;;) {
    const std::uint32_t seen = wakeups.value();
    pause = retire_some() ? kShortestPause : std::min(pause + pause / 4, kLongestPause);
    wakeups.sleep_while(seen, pause);
  }
}

// The program's signal handlers must not run on this thread.
bool start_poller() {
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  pthread_t thread{};
  const bool has_started = pthread_create(&thread, nullptr, poll_queues, nullptr) == 0;
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  return has_started;
}

// A program may end right after a launch, without waiting for it.
[[gnu::destructor]] void retire_the_rest() {
  for (int round = 0; has_poller && round < 1000 && retire_some(); ++round) {
  }
}

}  // namespace

bool create_queue(kfd::CreateQueue& request) {
  u32 id = 0;
  while (id < queues_made && queues[id].ring != nullptr) ++id;
  has_poller = has_poller || start_poller();
  if (id == queues.size() || !has_poller || request.ring_size < sizeof(Packet)) return false;
  queues[id] = {at_address<Packet>(request.ring_base_address), request.ring_size / sizeof(Packet),
                at_address<std::atomic<u64>>(request.read_pointer_address),
                at_address<std::atomic<u64>>(request.write_pointer_address)};
  queues_made = std::max(queues_made, id + 1);
  request.queue_id = id;
  request.doorbell_offset = kMapOffset + id * sizeof(u64);
  return true;
}

void destroy_queue(u32 id) {
  if (id >= queues_made) return;
  while (retire_one(queues[id])) {
  }
  queues[id].ring = nullptr;
}

void wake_queues() { wakeups.advance(); }

void raise_events() { events.advance(); }

void wait_for_events(u32 most_milliseconds) {
  static thread_local std::uint32_t seen = 0;
  wake_queues();
  if (most_milliseconds > 0) events.sleep_while(seen, std::int64_t{std::min<u32>(most_milliseconds, 100)} * 1000);
  seen = events.value();
}

void forget_queues() {
  queues_made = 0;
  has_poller = false;
}

}  // namespace gfxstack::stand_in
