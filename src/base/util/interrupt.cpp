#include "base/util/interrupt.hpp"

#include <array>
#include <atomic>
#include <csignal>
#include <mutex>

namespace gfxstack::util {
namespace {

constexpr std::array kSignals{SIGINT, SIGTERM, SIGHUP};

std::atomic<int> caught_signal{0};
std::mutex guards_mutex;
int guards = 0;

void set_handler(void (*handler)(int)) {
  for (const int signal : kSignals) {
    struct sigaction action{};
    sigaction(signal, nullptr, &action);
    if (action.sa_handler == SIG_IGN) continue;  // as under nohup
    action.sa_handler = handler;
    action.sa_flags = 0;  // no SA_RESTART: a blocked read must wake up
    sigaction(signal, &action, nullptr);
  }
}

}  // namespace

InterruptGuard::InterruptGuard() {
  const std::scoped_lock lock(guards_mutex);
  if (guards++ == 0) set_handler([](int signal) { caught_signal = signal; });
}

InterruptGuard::~InterruptGuard() {
  const std::scoped_lock lock(guards_mutex);
  if (--guards == 0) set_handler(SIG_DFL);
}

void throw_if_interrupted() {
  if (caught_signal != 0) throw Interrupted();
}

void reraise_interrupt() {
  if (caught_signal == 0) return;
  std::signal(caught_signal, SIG_DFL);
  std::raise(caught_signal);
}

}  // namespace gfxstack::util
