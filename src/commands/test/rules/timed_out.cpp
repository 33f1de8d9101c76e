#include <fmt/core.h>
#include <algorithm>
#include "commands/test/rule.hpp"

namespace gfxstack::test {
namespace {

std::string work_of(const Subject& subject, std::size_t job, const Ending& ending) {
  const Job& asked = subject.jobs[job];
  if (subject.is_program(job)) return subject.title_of(job);
  return "loading " + (ending.item.value_or(SIZE_MAX) < asked.files.size() ? asked.files[*ending.item] : asked.name);
}

void check_timed_out(const Subject& subject, Findings& findings) {
  const auto seconds = subject.request.time_limit.count();
  if (subject.seen.is_overdue)
    findings.add(Severity::error, fmt::format("the container did not end within {} s", seconds));
  for (std::size_t job = 0; job < subject.jobs.size(); ++job) {
    const JobResult& result = subject.seen.jobs[job];
    const auto ending = std::ranges::find(result.endings, Ending::How::timed_out, &Ending::how);
    if (ending == result.endings.end()) continue;
    const std::string what =
        subject.request.port != 0 ? fmt::format("was not ready on port {}", subject.request.port) : "had not ended";
    Finding& finding =
        findings.add(Severity::error, fmt::format("{} {} when its time was up", work_of(subject, job, *ending), what));
    finding.help = with_output(
        subject.request.port != 0 ? "check its output for the port it listens on, or raise --timeout" : finding.help,
        result);
  }
}

}  // namespace

extern const Rule timed_out{
    .id = "timed-out",
    .summary = "the command, or the loading of a file, did not finish within the time limit",
    .why =
        "A server never ends, and a program that waits for a kernel's result may wait for ever, since no kernel is "
        "executed.",
    .remedy = "for a server, pass --port; otherwise raise --timeout",
    .bad =
        "gpu gfx1100\n"
        "/app code=gfx1100\n"
        "options --timeout 3\n"
        "run /app launch listen\n",
    .good =
        "gpu gfx1100\n"
        "/app code=gfx1100\n"
        "options --port 8080\n"
        "run /app launch listen\n",
    .check = check_timed_out,
    .properties = {.depth = Depth::outcome},
};

}  // namespace gfxstack::test
