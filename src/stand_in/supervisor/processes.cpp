#include "stand_in/supervisor/processes.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>
#include <array>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <utility>
#include "base/util/text.hpp"
#include "stand_in/sweep/sweep.hpp"

namespace gfxstack::stand_in {
namespace {

constexpr std::size_t kLongestLine = 4096;
constexpr std::size_t kLongestTail = 4096;

volatile std::sig_atomic_t is_told_to_stop = 0;

std::vector<char*> pointers_to(Words& words) {
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  return pointers;
}

// `failures` gets the errno if the program cannot be started.
[[noreturn]] void become(Words argv, const Variables& variables, int output, int failures) {
  Words entries;
  for (const auto& [name, value] : variables) entries.push_back(name + "=" + value);
  std::vector<char*> environment = pointers_to(entries);
  environ = environment.data();
  setsid();
  dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  dup2(output, STDOUT_FILENO);
  dup2(output, STDERR_FILENO);
  // A crash is expected here, and its core would fill the disk.
  const rlimit no_core{0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
  execvp(argv.at(0).c_str(), pointers_to(argv).data());
  const int error = errno;
  _exit(write(failures, &error, sizeof error) < 0 ? 126 : 127);
}

struct ProcessStatus {
  pid_t id = 0;
  char state = 0;
  std::uint64_t cpu_time = 0;
};

std::vector<ProcessStatus> descendants() {
  std::multimap<std::uint64_t, ProcessStatus> by_parent;
  std::error_code error;
  for (std::filesystem::directory_iterator entry("/proc", error), end; !error && entry != end; entry.increment(error)) {
    const std::optional<std::uint64_t> id = util::parse_unsigned(entry->path().filename().string());
    std::string line;
    if (!id || !std::getline(std::ifstream(entry->path() / "stat"), line, '\0')) continue;
    // "ID (NAME) STATE PARENT ...", where the name can hold anything.
    const std::vector<std::string_view> fields = util::split(std::string_view(line).substr(line.rfind(')') + 1), " ");
    const auto number = [&](std::size_t index) { return util::parse_unsigned(fields[index]).value_or(0); };
    if (fields.size() > 14)
      by_parent.emplace(number(1), ProcessStatus{static_cast<pid_t>(*id), fields[0][0],
                                                 number(11) + number(12) + number(13) + number(14)});
  }
  std::vector<ProcessStatus> found{{getpid()}};
  for (std::size_t index = 0; index < found.size(); ++index)
    for (auto child = by_parent.extract(static_cast<std::uint64_t>(found[index].id)); child;
         child = by_parent.extract(static_cast<std::uint64_t>(found[index].id)))
      found.push_back(child.mapped());
  return {found.begin() + 1, found.end()};
}

}  // namespace

Worker::Worker(const Words& argv, const Variables& variables, LineHandler on_line) : on_line_(std::move(on_line)) {
  std::array<int, 2> output{};
  std::array<int, 2> failures{};
  if (pipe2(output.data(), O_CLOEXEC) == 0 && pipe2(failures.data(), O_CLOEXEC) == 0) id_ = fork();
  if (id_ < 0) throw std::system_error(errno, std::generic_category(), "cannot start a process");
  if (id_ == 0) become(argv, variables, output[1], failures[1]);
  close(output[1]);
  close(failures[1]);
  output_ = output[0];
  fcntl(output_, F_SETFL, O_NONBLOCK);
  if (int error = 0; read(failures[0], &error, sizeof error) > 0) ending_ = {"unstartable", error};
  close(failures[0]);
}

Worker::~Worker() {
  if (!ending_) kill(-id_, SIGKILL);
  close(output_);
}

void Worker::stop(const std::string& how) {
  kill(-id_, SIGKILL);
  finish({how});
}

// Its children may go on printing for ever, so only about a pipe's worth is still read.
void Worker::finish(Ending ending) {
  for (int round = 0; round < 16 && read_some(); ++round) {
  }
  if (!partial_.empty()) take_line(std::exchange(partial_, {}));
  ending_ = std::move(ending);
}

void Worker::take_line(std::string_view line) {
  on_line_(line);
  if (line.empty() || line[0] == kStepMark) return;
  tail_.append(line).append("\n");
  if (tail_.size() > kLongestTail) tail_.erase(0, tail_.size() - kLongestTail);
}

bool Worker::read_some() {
  std::array<char, 65'536> buffer{};
  const ssize_t count = read(output_, buffer.data(), buffer.size());
  if (count == 0) close(std::exchange(output_, -1));
  for (const char c : std::span(buffer.data(), static_cast<std::size_t>(std::max<ssize_t>(count, 0)))) {
    if (c != '\n') partial_ += c;
    if (c == '\n' || partial_.size() == kLongestLine) take_line(std::exchange(partial_, {}));
  }
  return count > 0;
}

void Worker::attend(const std::vector<Worker*>& workers) {
  std::vector<pollfd> pipes(workers.size());
  std::ranges::transform(workers, pipes.begin(),
                         [](const Worker* worker) { return pollfd{worker->output_, POLLIN, 0}; });
  poll(pipes.data(), pipes.size(), 10);
  if (is_told_to_stop != 0) throw std::runtime_error("it was told to stop");
  for (Worker* worker : workers) worker->read_some();
  int status = 0;
  for (pid_t id = 0; (id = waitpid(-1, &status, WNOHANG)) > 0;)
    for (Worker* worker : workers)
      if (worker->id_ == id && !worker->ending_)
        worker->finish(WIFEXITED(status) ? Ending{"exited", WEXITSTATUS(status)}
                                         : Ending{"signalled", WTERMSIG(status)});
}

void adopt_orphans() {
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  for (const int signal : {SIGTERM, SIGINT, SIGHUP, SIGPIPE}) std::signal(signal, [](int) { is_told_to_stop = 1; });
}

// They may fork meanwhile, so they are listed again until none is left.
void kill_descendants() {
  for (int round = 0; round < 1000 && waitpid(-1, nullptr, WNOHANG) >= 0; ++round) {
    for (const ProcessStatus& process : descendants()) kill(process.id, SIGKILL);
    while (waitpid(-1, nullptr, WNOHANG) > 0) {
    }
    usleep(2000);
  }
}

std::uint64_t work_of_descendants() {
  static std::uint64_t waits = 0;
  std::uint64_t total = 0;
  for (const ProcessStatus& process : descendants()) {
    total += process.cpu_time;
    if (process.state == 'D') waits += 100;
  }
  return total + waits;
}

}  // namespace gfxstack::stand_in
