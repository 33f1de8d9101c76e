#pragma once

// What the tests found, and the one line that tells it, even if a GPU hangs.

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <string>
#include <thread>

#include "options.hpp"

namespace payload {

// Printable ASCII, so that it is safe in JSON and on a terminal.
inline std::string plain(std::string text) {
  for (char& c : text)
    if (c < ' ' || c > '~' || c == '"' || c == '\\') c = '?';
  return text;
}

class Record {
 public:
  Record(const Options& options, const char* runtime)
      : node_(plain(options.node)), timeout_(options.timeout), peers_(options.peers) {
    head_ = R"({"schema":1,"kind":"selftest","node":)" + quoted(node_) + R"(,"runtime":)" + quoted(runtime) +
            R"(,"size":)" + std::to_string(options.size) + R"(,"rounds":)" + std::to_string(options.rounds);
    std::thread([this] { watch(); }).detach();
  }

  // Names the test that failures and figures belong to, and gives it the whole of the time allowed.
  void start(const std::string& test) {
    const Lock lock(mutex_);
    test_ = test;
    ++steps_;
    progress_.notify_one();
  }

  void set_peers(const std::string& peers) {
    const Lock lock(mutex_);
    peers_ = peers;
  }

  void add_gpu(const std::string& name, const std::string& target, const std::string& pci) {
    const Lock lock(mutex_);
    append(gpus_, R"({"name":)" + quoted(name) + R"(,"target":)" + quoted(target) + R"(,"pci":)" + quoted(pci) + "}");
  }

  // Zero for a copy that was not measured.
  void add_rate(std::uint64_t bytes_per_second) {
    const Lock lock(mutex_);
    append(rates_, quoted(test_) + ":" + (bytes_per_second == 0 ? "null" : std::to_string(bytes_per_second)));
  }

  void add_failure(const std::string& kind, const std::string& message) {
    const Lock lock(mutex_);
    note_failure(kind, message);
  }

  // Prints the line and ends the program. No destructor runs: a run time whose GPU has hung would hang in its own.
  [[noreturn]] void finish() {
    const Lock lock(mutex_);
    print_and_exit();
  }

 private:
  using Lock = std::lock_guard<std::mutex>;

  static std::string quoted(const std::string& text) { return '"' + plain(text) + '"'; }
  static void append(std::string& list, const std::string& item) { list += (list.empty() ? "" : ",") + item; }

  void note_failure(const std::string& kind, const std::string& message) {
    append(failures_,
           R"({"kind":)" + quoted(kind) + R"(,"test":)" + quoted(test_) + R"(,"message":)" + quoted(message) + "}");
    std::fprintf(stderr, "gfxstack-selftest: %s: %s: %s\n", node_.c_str(), test_.c_str(), plain(message).c_str());
  }

  void watch() {
    std::unique_lock<std::mutex> lock(mutex_);
    for (std::uint64_t seen = steps_; progress_.wait_for(lock, timeout_, [&] { return steps_ != seen; });)
      seen = steps_;
    note_failure("hang", "it did not end within " + std::to_string(timeout_.count()) + " s");
    print_and_exit();
  }

  // srun forwards long lines in pieces, and pieces of two nodes can make valid JSON. Hence the checksum, FNV-1a.
  [[noreturn]] void print_and_exit() const {
    const std::string line = head_ + R"(,"peers":)" + (peers_.empty() ? "null" : quoted(peers_)) + R"(,"gpus":[)" +
                             gpus_ + R"(],"failures":[)" + failures_ + R"(],"bytes_per_second":{)" + rates_ + "}";
    std::uint32_t sum = 2166136261U;
    for (const char c : line) sum = (sum ^ static_cast<unsigned char>(c)) * 16777619U;
    if (std::printf("%s,\"checksum\":\"%08x\"}\n", line.c_str(), sum) < 0 || std::fflush(stdout) != 0) {
      std::perror("gfxstack-selftest: cannot write the result");
      std::_Exit(2);
    }
    std::_Exit(failures_.empty() ? 0 : 1);
  }

  std::string node_;
  std::chrono::seconds timeout_;
  std::string peers_;
  std::string head_;
  std::string gpus_;
  std::string rates_;
  std::string failures_;
  std::string test_ = "start";
  std::uint64_t steps_ = 0;
  std::mutex mutex_;
  std::condition_variable progress_;
};

}  // namespace payload
