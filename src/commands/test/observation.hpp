#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>
#include "commands/test/records.hpp"
#include "domain/report/test_result.hpp"

namespace gfxstack::test {

// How one process of a job ended.
struct Ending {
  enum class How { exited, signalled, timed_out, unstartable, ready };

  How how = How::exited;
  int value = 0;                    // the status, the signal or the errno
  std::optional<std::size_t> item;  // that it was working on
  std::string tail;                 // its last lines
};

// A bundle or a file that HIP did not load in full.
struct ItemFailure {
  std::size_t item = 0;
  std::uint64_t loaded = 0;
  std::uint64_t failed = 0;
  std::string error;
  std::string kernel;
};

struct Crash {
  int signal = 0;
  std::string program;
  std::string file;  // whose kernel was being launched
};

struct JobResult {
  bool is_loaded = false;
  std::string load_error;
  std::string no_device;  // HIP's error
  std::optional<std::size_t> items;
  std::size_t items_done = 0;
  std::uint64_t loaded = 0;
  std::uint64_t failed = 0;
  std::vector<ItemFailure> failures;
  std::vector<Ending> endings;
  std::vector<report::HipError> hip_errors;
  std::vector<std::string> hip_messages;
  std::vector<Crash> crashes;
  std::uint64_t launches = 0;
};

struct RuntimeAnswer {
  std::string library;
  bool is_loadable = false;
  bool lists_gpu = false;
  bool lists_control = false;
  std::string detail;
};

// What the supervisor reported. It ran beside the image's own code, so all of this is untrusted.
struct Observation {
  explicit Observation(std::size_t job_count) : jobs(job_count) {}

  // Takes one record. One that makes no sense is passed over.
  void take(const Record& record);

  bool has_started = false;
  bool has_finished = false;
  bool is_overdue = false;    // the container did not end within the time limit
  std::string engine_output;  // the last lines that were not records
  std::vector<JobResult> jobs;
  std::vector<RuntimeAnswer> runtimes;
  std::vector<std::string> probe_messages;
  std::map<std::string, std::uint64_t> launches_by_kernel;
  std::set<std::string> unsupported;
  bool has_used_hip = false;
  std::uint64_t launches = 0;
  std::uint64_t hip_calls = 0;
  std::uint64_t peak_bytes = 0;
  std::uint64_t skipped_bytes = 0;
};

}  // namespace gfxstack::test
