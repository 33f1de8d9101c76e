#pragma once

#include <sys/types.h>
#include <functional>
#include <optional>
#include <string>
#include <vector>
#include "stand_in/supervisor/plan.hpp"

namespace gfxstack::stand_in {

// How a process ended.
struct Ending {
  std::string how;  // exited, signalled, timed-out, unstartable or ready
  int value = 0;    // the status, the signal or the errno
};

// A process in a session of its own, whose standard output and error come through one pipe.
class Worker {
 public:
  using LineHandler = std::function<void(std::string_view)>;

  Worker(const Words& argv, const Variables& variables, LineHandler on_line);
  ~Worker();
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;

  const std::optional<Ending>& ending() const { return ending_; }

  // Returns the last lines that it printed, without the sweep's steps.
  const std::string& tail() const { return tail_; }

  // Kills it and its process group, and says that it ended in that way.
  void stop(const std::string& how);

  // Waits a moment for any of them, hands over their output, and notes which have ended.
  static void attend(const std::vector<Worker*>& workers);

 private:
  bool read_some();
  void take_line(std::string_view line);
  void finish(Ending ending);

  LineHandler on_line_;
  pid_t id_ = -1;
  int output_ = -1;
  std::string partial_;
  std::string tail_;
  std::optional<Ending> ending_;
};

// Makes this process the parent of every orphan below it, and has it end them all if it is told to stop.
void adopt_orphans();

void kill_descendants();

// Returns the CPU time, in hundredths of a second, of all that runs below this process. One that waits for a disk
// counts as busy.
std::uint64_t work_of_descendants();

}  // namespace gfxstack::stand_in
