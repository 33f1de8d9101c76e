#include <fmt/core.h>
#include "commands/test/rule.hpp"

namespace gfxstack::test {
namespace {

void check_crashed(const Subject& subject, Findings& findings) {
  for (std::size_t job = 0; job < subject.jobs.size(); ++job) {
    const JobResult& result = subject.seen.jobs[job];
    const bool was_signalled = !result.endings.empty() && result.endings[0].how == Ending::How::signalled;
    if (!subject.is_program(job) || (result.crashes.empty() && !was_signalled)) continue;
    const Crash crash =
        result.crashes.empty() ? Crash{result.endings[0].value, subject.title_of(job)} : result.crashes[0];
    Evidence evidence{.texts = Subject::texts_of(result)};
    // HIP 7.2 crashes where the others return this error.
    if (!crash.file.empty()) evidence = {{crash.file}, {}, {"hipErrorInvalidDeviceFunction"}};
    findings.add(
        Severity::error,
        fmt::format("{} crashed with {} on {}{}", crash.program, signal_name(crash.signal), subject.gpu.label(),
                    crash.file.empty() ? "" : " as it launched a kernel of " + crash.file),
        evidence,
        with_output(
            "if it crashed because of a kernel's result, which is meaningless on a stand-in GPU, pass --ignore crashed",
            result));
  }
}

}  // namespace

extern const Rule crashed{
    .id = "crashed",
    .summary = "the command, or one of its processes that used the GPU, was killed by a signal",
    .why =
        "Some HIP releases crash when a kernel has no code for the GPU, and libraries abort when their kernel data is "
        "missing.",
    .remedy = "read its last output, and run `gfxstack check` for the same GPU",
    .bad =
        "gpu gfx1100\n"
        "/app code=gfx1100\n"
        "run /app launch crash\n",
    .good =
        "gpu gfx1100\n"
        "/app code=gfx1100\n"
        "run /app launch\n",
    .check = check_crashed,
    .properties = {.depth = Depth::crash, .is_about_programs = true},
};

}  // namespace gfxstack::test
