#include "domain/report/test_result.hpp"

#include <fmt/core.h>
#include <array>
#include <span>
#include "base/util/text.hpp"
#include "domain/report/table.hpp"

namespace gfxstack::report {
namespace {

util::Value value_of_test(const TestResult& result) {
  util::Value kernels = util::Value::Array();
  for (const KernelLaunches& kernel : result.kernels)
    kernels.push(util::Value::Object{{"name", kernel.name}, {"launches", kernel.launches}});
  util::Value errors = util::Value::Array();
  for (const HipError& error : result.hip_errors)
    errors.push(util::Value::Object{
        {"call", error.call}, {"error", error.error}, {"path", util::or_null(error.file)}, {"count", error.count}});
  return util::Value::Object{{"target", result.gpu.target.id()},
                             {"card", util::or_null(result.card)},
                             {"command", result.command.empty() ? util::Value() : util::Value(result.command)},
                             {"result", name_of(result.outcome)},
                             {"kernels_loaded", result.kernels_loaded},
                             {"kernels_failed", result.kernels_failed},
                             {"files_loaded", result.files_loaded},
                             {"files_failed", result.files_failed},
                             {"launches", result.launches},
                             {"peak_gpu_bytes", result.peak_gpu_bytes},
                             {"skipped_copy_bytes", result.skipped_copy_bytes},
                             {"command_status", result.command_status},
                             {"kernels", kernels},
                             {"hip_errors", errors}};
}

std::string loaded_of(std::uint64_t loaded, std::uint64_t failed, std::string_view noun) {
  return (failed == 0 ? "" : std::to_string(loaded) + " of ") + util::count_of(loaded + failed, noun);
}

}  // namespace

std::string_view name_of(TestOutcome outcome) {
  return std::to_array<std::string_view>({"failed", "not-tested", "passed"}).at(static_cast<std::size_t>(outcome));
}

std::string what_happened(const TestResult& result) {
  if (result.outcome == TestOutcome::not_tested) return "";
  std::vector<std::string> parts;
  if (result.command.empty()) {
    parts.push_back("HIP loaded " + loaded_of(result.kernels_loaded, result.kernels_failed, "kernel"));
    if (result.files_loaded + result.files_failed > 0)
      parts.back() += " and " + loaded_of(result.files_loaded, result.files_failed, "kernel file");
  }
  if (!result.command.empty() || result.launches > 0) {
    parts.push_back(fmt::format("{} launch{} of {}", result.launches, result.launches == 1 ? "" : "es",
                                util::count_of(result.kernels.size(), "kernel")));
    parts.push_back(util::human_bytes(result.peak_gpu_bytes) + " of GPU memory at most");
  }
  if (result.command_status) parts.push_back(fmt::format("status {}", *result.command_status));
  return util::join(parts, ", ");
}

util::Value to_value(const std::vector<TestResult>& results) {
  util::Value all = util::Value::Array();
  for (const TestResult& result : results) all.push(value_of_test(result));
  return all;
}

std::string to_text(const std::vector<TestResult>& results, const TextStyle& style) {
  constexpr std::array<std::string_view, 3> kColours{"31", "33", "32"};
  constexpr std::size_t kMostKernelsShown = 50;
  std::vector<std::vector<Cell>> rows;
  std::string details;
  for (const TestResult& result : results) {
    rows.push_back({{result.gpu.target.id(), kBold},
                    {result.card},
                    {std::string(name_of(result.outcome)), kColours.at(static_cast<std::size_t>(result.outcome))}});
    if (result.outcome != TestOutcome::not_tested) rows.back().push_back({what_happened(result)});
    if (!style.verbose || result.kernels.empty()) continue;
    details += fmt::format("\nLaunches on {}:\n", result.gpu.target.id());
    for (const KernelLaunches& kernel :
         std::span(result.kernels).first(std::min(result.kernels.size(), kMostKernelsShown)))
      details += fmt::format("{:>8}  {}\n", kernel.launches, util::printable(util::one_line(kernel.name, 150)));
  }
  return table_text(rows, style) + details + "\n" + std::string(kNotExecutedNotice) + "\n";
}

}  // namespace gfxstack::report
