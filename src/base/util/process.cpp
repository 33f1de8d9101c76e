#include "base/util/process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <thread>

#include "base/util/error.hpp"
#include "base/util/interrupt.hpp"
#include "base/util/text.hpp"

namespace gfxstack::util {
namespace {

using std::chrono::milliseconds;

// An engine needs a moment to unmount and remove its containers.
constexpr milliseconds kTimeToStop{10'000};
constexpr milliseconds kPollInterval{5};
constexpr std::size_t kChunk = std::size_t{1} << 16U;

// Files stand in for two of the three pipes, so that the child never blocks on what nobody is reading yet.
File memory_file(std::string_view content) {
  File file(memfd_create("child", MFD_CLOEXEC), "a child's stream");
  if (file.descriptor() < 0) throw errno_error("cannot start a program");
  file.write(content);
  lseek(file.descriptor(), 0, SEEK_SET);
  return file;
}

std::vector<std::string> environment_with(const std::map<std::string, std::string>& overrides) {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    if (!overrides.contains(std::string(text.substr(0, text.find('='))))) entries.emplace_back(text);
  }
  for (const auto& [name, value] : overrides) entries.push_back(name + "=" + value);
  return entries;
}

std::vector<char*> pointers_to(std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (std::string& text : strings) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

// The headers of glibc 2.28's time lack these. They are the same on every architecture that has ROCm.
constexpr long kPidfdSendSignal = 424;
constexpr long kPidfdOpen = 434;

// By id. A handle, unlike an id, cannot come to mean a stranger.
using Processes = std::map<std::uint64_t, File>;

bool send(const File& handle, int signal) {
  return syscall(kPidfdSendSignal, handle.descriptor(), signal, nullptr, 0) == 0;
}

Processes descendants_of(std::vector<std::uint64_t> parents) {
  std::multimap<std::uint64_t, std::uint64_t> children;
  std::error_code error;
  for (std::filesystem::directory_iterator entry("/proc", error), end; !error && entry != end; entry.increment(error)) {
    const std::optional<std::uint64_t> id = parse_unsigned(entry->path().filename().string());
    if (!id) continue;
    // File::read would throw here, since we have been interrupted.
    const File file(open((entry->path() / "stat").c_str(), O_RDONLY | O_CLOEXEC), "a process's status");
    std::array<char, 256> buffer{};
    if (read(file.descriptor(), buffer.data(), buffer.size() - 1) <= 0) continue;
    // "ID (NAME) STATE PARENT ...", where the name can hold anything.
    const std::string_view status = buffer.data();
    const std::vector<std::string_view> fields = split(status.substr(status.rfind(')') + 1), " ");
    if (fields.size() > 1) children.emplace(parse_unsigned(fields[1]).value_or(0), *id);
  }
  Processes handles;
  while (!parents.empty()) {
    const auto child = children.extract(parents.back());
    if (child.empty()) {
      parents.pop_back();
      continue;
    }
    parents.push_back(child.mapped());
    handles.try_emplace(child.mapped(), static_cast<int>(syscall(kPidfdOpen, child.mapped(), 0)), "a process");
  }
  return handles;
}

// They may have forked since they were listed, so they are frozen and listed again until no more turn up.
void kill_with_descendants(Processes processes) {
  for (std::size_t known = 0; known < processes.size();) {
    known = processes.size();
    std::vector<std::uint64_t> alive;
    for (const auto& [id, handle] : processes)
      if (send(handle, SIGSTOP)) alive.push_back(id);
    std::this_thread::sleep_for(kPollInterval);
    processes.merge(descendants_of(alive));
  }
  for (const auto& [id, handle] : processes) send(handle, SIGKILL);
}

}  // namespace

Child::Child(const Invocation& invocation)
    : errors_(memory_file("")),
      tidies_only_after_failure_(invocation.tidies_only_after_failure),
      deadline_(invocation.deadline) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw errno_error("cannot start a program");
  output_ = File(ends[0], "the output of " + invocation.argv.at(0));
  const File write_end(ends[1], "a pipe");
  const File input = memory_file(invocation.input);
  std::vector<std::string> argv = invocation.argv;
  std::vector<std::string> environment = environment_with(invocation.environment);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, input.descriptor(), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, write_end.descriptor(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, (invocation.merge_errors ? write_end : errors_).descriptor(),
                                   STDERR_FILENO);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  errno = posix_spawnp(&id_, argv[0].c_str(), &actions, &attributes, pointers_to(argv).data(),
                       pointers_to(environment).data());
  const std::optional<Error> failure = errno == 0 ? std::nullopt : std::optional(errno_error("cannot run " + argv[0]));
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (failure) throw Error(*failure);
}

Child::~Child() {
  if (status_) return;
  if (tidies_only_after_failure_) make_it_fail();
  // Podman exits at once and leaves its container, which is in another group, running.
  Processes descendants = descendants_of({static_cast<std::uint64_t>(id_)});
  kill(-id_, SIGTERM);
  output_ = File();
  for (milliseconds waited{0}; waited < kTimeToStop && !has_exited(); waited += kPollInterval)
    std::this_thread::sleep_for(kPollInterval);
  // The leader is not reaped yet, so the group's id cannot have passed to a stranger.
  kill_with_descendants(std::move(descendants));
  kill(-id_, SIGKILL);
  waitpid(id_, nullptr, 0);
}

// Again and again, since it may be between two steps.
void Child::make_it_fail() {
  const auto deadline = std::chrono::steady_clock::now() + kTimeToStop;
  std::array<char, kChunk> unread{};
  while (!has_exited() && std::chrono::steady_clock::now() < deadline) {
    Processes apart = descendants_of({static_cast<std::uint64_t>(id_)});
    std::erase_if(apart, [&](const auto& process) { return getpgid(static_cast<pid_t>(process.first)) == id_; });
    kill_with_descendants(std::move(apart));
    // A full pipe would hold it up.
    pollfd ready{.fd = output_.descriptor(), .events = POLLIN};
    if (poll(&ready, 1, 0) <= 0 || ::read(ready.fd, unread.data(), unread.size()) <= 0)
      std::this_thread::sleep_for(kPollInterval);
  }
}

bool Child::has_exited() {
  siginfo_t info{};
  return waitid(P_PID, static_cast<id_t>(id_), &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

std::size_t Child::read(std::span<char> buffer) {
  // Waking up now and then lets a thread that the signal did not reach notice it.
  pollfd ready{.fd = output_.descriptor(), .events = POLLIN};
  do {
    throw_if_interrupted();
    if (deadline_ && std::chrono::steady_clock::now() > *deadline_)
      throw TimedOut(output_.name() + " did not end in time");
  } while (poll(&ready, 1, 100) <= 0);
  return output_.read(buffer);
}

int Child::wait() {
  while (!status_) {
    throw_if_interrupted();
    int status = 0;
    if (waitpid(id_, &status, 0) == id_) {
      status_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    } else if (errno != EINTR) {
      throw errno_error("cannot wait for a program");
    }
  }
  return *status_;
}

std::string Child::errors() const {
  const std::uint64_t size = errors_.size();
  std::string text(std::min<std::uint64_t>(size, kChunk), '\0');
  errors_.read_at(size - text.size(), text);
  return text;
}

Completed run(const Invocation& invocation) {
  Child child(invocation);
  Completed completed;
  std::string buffer(kChunk, '\0');
  while (const std::size_t count = child.read(buffer)) completed.output.append(buffer, 0, count);
  completed.status = child.wait();
  completed.errors = child.errors();
  return completed;
}

void run_to_clean_up(const Invocation& invocation) noexcept try {
  Child child(invocation);
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
  while (!child.has_exited() && std::chrono::steady_clock::now() < deadline) std::this_thread::sleep_for(kPollInterval);
} catch (const std::exception&) {
  return;  // there is nobody left to tell
}

int run_by_line(const Invocation& invocation, const std::function<void(std::string_view)>& on_line) {
  Child child(invocation);
  std::string pending;
  std::string buffer(kChunk, '\0');
  while (const std::size_t count = child.read(buffer)) {
    pending.append(buffer, 0, count);
    std::size_t start = 0;
    for (std::size_t end = 0; (end = pending.find('\n', start)) != std::string::npos; start = end + 1)
      on_line(std::string_view(pending).substr(start, end - start));
    pending.erase(0, start);
    if (pending.size() > invocation.longest_line) on_line(std::exchange(pending, {}));
  }
  if (!pending.empty()) on_line(pending);
  return child.wait();
}

void replace_process(const Invocation& invocation) {
  std::vector<std::string> argv = invocation.argv;
  std::vector<std::string> environment = environment_with(invocation.environment);
  execvpe(argv.at(0).c_str(), pointers_to(argv).data(), pointers_to(environment).data());
  throw errno_error("cannot run " + argv[0]);
}

std::optional<Path> find_program(std::string_view name) {
  const std::string search_path = environment_variable("PATH").value_or("/usr/bin:/bin");
  for (const std::string_view folder : split(search_path, ":")) {
    Path candidate = Path(folder) / name;
    std::error_code ignored;
    if (access(candidate.c_str(), X_OK) == 0 && std::filesystem::is_regular_file(candidate, ignored)) return candidate;
  }
  return std::nullopt;
}

}  // namespace gfxstack::util
