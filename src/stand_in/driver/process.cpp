#include "stand_in/driver/process.hpp"

#include <csignal>
#include "stand_in/driver/accounts.hpp"
#include "stand_in/driver/hip_log.hpp"
#include "stand_in/driver/lock.hpp"
#include "stand_in/driver/memory.hpp"
#include "stand_in/driver/queues.hpp"
#include "stand_in/preload/ledger_access.hpp"
#include "stand_in/preload/objects.hpp"

namespace gfxstack::stand_in {

// pthread_atfork is not in the shared library of every glibc, but this, which it calls, is.
int register_atfork(void (*prepare)(), void (*parent)(), void (*child)(), void* library) asm("__register_atfork");

namespace {

std::atomic<bool> is_watching{false};

void forget_the_parent() {
  DriverLock::reset();
  forget_queues();
  forget_allocations();
  forget_account();
}

// A script that started the program may well ignore how it ended.
void note_crash(int signal) {
  Text<8> number;
  const std::uint64_t kernel = kernel_in_progress();
  count_note(NoteKind::crash, {(number << static_cast<std::uint64_t>(signal)).view(), path_of_object("").view(),
                               path_of_object(kernel == 0 ? nullptr : object_holding(kernel)).view()});
  struct sigaction usual{};
  sigaction(signal, &usual, nullptr);
  raise(signal);
}

}  // namespace

void start_watching() {
  if (is_watching.exchange(true)) return;
  register_atfork(nullptr, nullptr, forget_the_parent, nullptr);
  for_each_object([](const dl_phdr_info& object) {
    if (contains(object.dlpi_name, "libamdhip64")) count_note(NoteKind::hip_library, {object.dlpi_name});
    return false;
  });
  for (const int signal : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT}) {
    struct sigaction action{};
    sigaction(signal, nullptr, &action);
    if (action.sa_handler != SIG_DFL) continue;
    action.sa_handler = note_crash;
    sigaction(signal, &action, nullptr);
  }
}

}  // namespace gfxstack::stand_in
