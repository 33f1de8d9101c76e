#pragma once

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <chrono>
#include "base/util/error.hpp"
#include "base/util/file.hpp"
#include "base/util/interrupt.hpp"

namespace gfxstack::util {

struct Invocation {
  std::vector<std::string> argv;                   // never passed through a shell
  std::map<std::string, std::string> environment;  // laid over ours
  std::string input;                               // its standard input
  bool merge_errors = false;                       // standard error joins standard output
  // Podman cleans up after a child in another process group has failed, but not after a signal of its own. To stop it,
  // end its children first.
  bool tidies_only_after_failure = false;
  std::optional<std::chrono::steady_clock::time_point> deadline;  // after which reading its output throws TimedOut
  std::size_t longest_line = std::string::npos;                   // run_by_line() breaks a longer one
};

class TimedOut : public Error {
 public:
  using Error::Error;
};

// A running program in a process group of its own. Destroying it early ends it and all that it started.
class Child {
 public:
  explicit Child(const Invocation& invocation);
  ~Child();
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  // Its standard output; 0 at the end.
  std::size_t read(std::span<char> buffer);
  // The exit status, or 128 plus the signal that ended it.
  int wait();
  // The end of its standard error.
  std::string errors() const;

 private:
  friend void run_to_clean_up(const Invocation& invocation) noexcept;

  bool has_exited();
  void make_it_fail();

  InterruptGuard guard_;
  File output_;
  File errors_;
  bool tidies_only_after_failure_;
  std::optional<std::chrono::steady_clock::time_point> deadline_;
  int id_ = -1;
  std::optional<int> status_;
};

struct Completed {
  int status = 0;
  std::string output;
  std::string errors;
};

Completed run(const Invocation& invocation);

// Runs a program that removes what a job has made. It does so even after an interrupt, waits for at most a minute, and
// reports nothing.
void run_to_clean_up(const Invocation& invocation) noexcept;

// Hands over each line of output as it comes, and returns the exit status.
int run_by_line(const Invocation& invocation, const std::function<void(std::string_view)>& on_line);

// Becomes the program, which then has our terminal, signals and exit status. The input is not used.
[[noreturn]] void replace_process(const Invocation& invocation);

// The program that PATH gives for `name`.
std::optional<Path> find_program(std::string_view name);

}  // namespace gfxstack::util
