#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>
#include "domain/gpu/table.hpp"
#include "domain/report/finding.hpp"

namespace gfxstack::report {

// What every format says of a test.
inline constexpr std::string_view kNotExecutedNotice =
    "The GPUs were stand-ins: kernels were loaded and submitted, not executed, so no result was checked.";

enum class TestOutcome { failed, not_tested, passed };

std::string_view name_of(TestOutcome outcome);

struct KernelLaunches {
  std::string name;
  std::uint64_t launches = 0;
};

struct HipError {
  std::string call;
  std::string error;
  std::string file;  // that holds the kernel, if the call was about one
  std::uint64_t count = 0;
};

// What one run of `test` showed for one GPU. docs/testing.md describes it as JSON.
struct TestResult {
  gpu::Gpu gpu;
  std::string card;  // that was stood in for
  std::vector<std::string> command;
  TestOutcome outcome = TestOutcome::not_tested;
  std::uint64_t kernels_loaded = 0;
  std::uint64_t kernels_failed = 0;
  std::uint64_t files_loaded = 0;  // of kernels
  std::uint64_t files_failed = 0;
  std::uint64_t launches = 0;
  std::uint64_t peak_gpu_bytes = 0;
  std::uint64_t skipped_copy_bytes = 0;
  std::optional<int> command_status;
  std::vector<KernelLaunches> kernels;  // the most launched first
  std::vector<HipError> hip_errors;     // the earliest first
};

// Says in one line what was loaded and launched. It is empty for a GPU that was not tested.
std::string what_happened(const TestResult& result);

util::Value to_value(const std::vector<TestResult>& results);

// Returns a table of the results, followed by kNotExecutedNotice.
std::string to_text(const std::vector<TestResult>& results, const TextStyle& style);

}  // namespace gfxstack::report
