#include "base/util/lists.hpp"
#include "commands/test/rule.hpp"

namespace gfxstack::test {
namespace {

void check_no_launch(const Subject& subject, Findings& findings) {
  for (std::size_t job = 0; job < subject.jobs.size(); ++job) {
    const JobResult& result = subject.seen.jobs[job];
    if (!subject.is_program(job) || result.launches > 0 || result.endings.empty()) continue;
    const Ending& ending = result.endings[0];
    if (ending.how == Ending::How::ready ||
        (ending.how == Ending::How::exited && util::has(subject.request.accepted_statuses, ending.value)))
      findings.add(Severity::warning, subject.title_of(job) + " launched no kernel on " + subject.gpu.label() +
                                          (subject.seen.has_used_hip ? "" : ", and never started HIP"));
  }
}

}  // namespace

extern const Rule no_launch{
    .id = "no-launch",
    .summary = "the command succeeded, but launched no kernel",
    .why =
        "It may have fallen back to the CPU, as many programs do when their GPU plug-in does not load. Nothing is then "
        "known about its kernels.",
    .remedy = "have it do some work on the GPU, or run `gfxstack test` with no command to load all of its kernels",
    .bad =
        "gpu gfx1100\n"
        "/app code=gfx1100\n"
        "run /app\n",
    .good =
        "gpu gfx1100\n"
        "/app code=gfx1100\n"
        "run /app launch\n",
    .check = check_no_launch,
    .properties = {.depth = Depth::outcome, .is_about_programs = true},
};

}  // namespace gfxstack::test
