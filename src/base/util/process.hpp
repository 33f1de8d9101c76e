#pragma once

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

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
  bool has_exited();
  void make_it_fail();

  InterruptGuard guard_;
  File output_;
  File errors_;
  bool tidies_only_after_failure_;
  int id_ = -1;
  std::optional<int> status_;
};

struct Completed {
  int status = 0;
  std::string output;
  std::string errors;
};

Completed run(const Invocation& invocation);

// Hands over each line of output as it comes, and returns the exit status.
int run_by_line(const Invocation& invocation, const std::function<void(std::string_view)>& on_line);

// Becomes the program, which then has our terminal, signals and exit status. The input is not used.
[[noreturn]] void replace_process(const Invocation& invocation);

// The program that PATH gives for `name`.
std::optional<Path> find_program(std::string_view name);

}  // namespace gfxstack::util
