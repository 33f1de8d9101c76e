#pragma once

#include <exception>

namespace gfxstack::util {

// Unwinds the stack after a signal, so that destructors end children and remove partial output.
class Interrupted : public std::exception {
 public:
  const char* what() const noexcept override { return "interrupted"; }
};

// While one exists, SIGINT, SIGTERM and SIGHUP only raise a flag. Otherwise they end the program at once.
class InterruptGuard {
 public:
  InterruptGuard();
  ~InterruptGuard();
  InterruptGuard(const InterruptGuard&) = delete;
  InterruptGuard& operator=(const InterruptGuard&) = delete;
};

// Every loop that can last calls this.
void throw_if_interrupted();

// Ends the program by the signal that was caught, if one was, so that the caller sees the true cause.
void reraise_interrupt();

}  // namespace gfxstack::util
