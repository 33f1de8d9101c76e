#include "commands/test/rule.hpp"

#include <algorithm>
#include <csignal>
#include <system_error>
#include "base/util/text.hpp"

namespace gfxstack::test {

extern const Rule gpu_not_listed, out_of_gpu_memory, file_not_loaded, kernels_not_loaded, hip_error, crashed, timed_out,
    command_failed, no_launch, not_tested;

const Rules& rules() {
  static const Rules kRules(report::ExampleKind::run,
                            {&gpu_not_listed, &out_of_gpu_memory, &file_not_loaded, &kernels_not_loaded, &hip_error,
                             &crashed, &timed_out, &command_failed, &no_launch, &not_tested});
  return kRules;
}

std::string with_output(std::string_view help, const JobResult& job) {
  const std::string lines = job.endings.empty() ? "" : last_lines(job.endings.back().tail, 8);
  return std::string(help) + (lines.empty() ? "" : "\nit ended with:\n  " + util::replace_all(lines, "\n", "\n  "));
}

bool is_at_fault(const RuntimeAnswer& runtime, const Subject& subject) {
  const std::string said = runtime.detail + util::join(subject.seen.probe_messages, "\n");
  return runtime.is_loadable && !runtime.lists_gpu &&
         (runtime.lists_control || util::matches_any(subject.settings.broken_runtime, said));
}

std::string why_untestable(const Subject& subject) {
  const Observation& seen = subject.seen;
  const std::string engine = subject.request.place.engine.empty() ? "this machine" : subject.request.place.engine;
  if (!subject.obstacle.empty()) return subject.obstacle;
  if (!seen.has_started)
    return engine + " could not start the test: " + util::one_line(last_lines(seen.engine_output, 3));
  if (!seen.has_finished && !seen.is_overdue)
    return "the test was cut short: " + util::one_line(last_lines(seen.engine_output, 3));
  for (const RuntimeAnswer& runtime : seen.runtimes)
    if (runtime.is_loadable && !runtime.lists_gpu && !is_at_fault(runtime, subject))
      return runtime.library +
             " does not work with the stand-in driver, for any GPU: " + util::one_line(runtime.detail, 240);
  for (const JobResult& job : seen.jobs)
    for (const Ending& ending : job.endings)
      if (ending.how == Ending::How::signalled && ending.value == SIGKILL)
        return "a process was killed from outside, most likely because this machine ran out of memory";
  return "";
}

std::string load_failure(const JobResult& result) {
  if (result.is_loaded || result.endings.empty()) return "";
  const Ending& ending = result.endings[0];
  if (!result.load_error.empty()) return result.load_error;
  if (ending.how == Ending::How::unstartable) return std::generic_category().message(ending.value);
  if (ending.how == Ending::How::timed_out) return "";
  const std::string last = last_lines(ending.tail, 1);
  if (ending.how == Ending::How::signalled)
    return "it crashed with " + signal_name(ending.value) + (last.empty() ? "" : ": " + last);
  return last.empty() ? "it ended with the status " + std::to_string(ending.value) : last;
}

bool is_excused(const Job& job, const JobResult& result, const Subject& subject) {
  const std::string failure = load_failure(result);
  const bool needs_its_host =
      util::contains(failure, "undefined symbol") || result.endings.at(0).how == Ending::How::signalled;
  return job.may_need_its_package && needs_its_host &&
         subject.cause_of({{job.name}, job.related, {failure}}) == nullptr;
}

std::vector<ItemFailure> failures_of(const JobResult& result) {
  std::vector<ItemFailure> failures = result.failures;
  for (const Ending& ending : result.endings)
    if (ending.item && ending.how != Ending::How::timed_out)
      failures.push_back({.item = *ending.item,
                          .error = ending.how == Ending::How::signalled ? "a crash with " + signal_name(ending.value)
                                                                        : "an early exit"});
  std::ranges::sort(failures, {}, &ItemFailure::item);
  return failures;
}

Severity severity_of_failures(const Job& job, const JobResult& result) {
  // A bundle that loads may still lack a kernel that its source leaves out for this GPU.
  const auto whole = static_cast<std::size_t>(std::ranges::count(failures_of(result), 0U, &ItemFailure::loaded));
  return whole == 0 ? Severity::note : whole <= job.known_gaps ? job.if_known_gaps : Severity::error;
}

}  // namespace gfxstack::test
