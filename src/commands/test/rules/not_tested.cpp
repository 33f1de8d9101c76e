#include <fmt/core.h>
#include <algorithm>
#include "base/util/some_of.hpp"
#include "base/util/text.hpp"
#include "commands/test/rule.hpp"

namespace gfxstack::test {
namespace {

bool has_failed(const Ending& ending) { return ending.how != Ending::How::exited || ending.item || ending.value != 0; }

// Returns whether a sweep left work undone that no other rule speaks for.
bool is_unfinished(const JobResult& result, const Job& job) {
  if (result.endings.empty()) return true;
  if (!result.is_loaded || job.kind == Job::Kind::load || !result.no_device.empty()) return false;
  const auto crashed_items = static_cast<std::size_t>(
      std::ranges::count_if(result.endings, [](const Ending& each) { return each.item.has_value(); }));
  return result.items ? result.items_done + crashed_items < *result.items
                      : job.kind == Job::Kind::files || !has_failed(result.endings[0]);
}

void check_not_tested(const Subject& subject, Findings& findings) {
  const auto add = [&](const std::string& reason, const std::string& help = {}) -> Finding& {
    return findings.add(Severity::warning, subject.gpu.label() + " was not tested: " + reason, {}, help);
  };
  const Observation& seen = subject.seen;
  if (const std::string reason = why_untestable(subject); !reason.empty()) {
    const std::string& engine = subject.request.place.engine;
    const bool is_engine_at_fault = subject.obstacle.empty() && !seen.has_started && !engine.empty();
    add(reason, is_engine_at_fault
                    ? "check that " + engine + " can start this image as this user, or name another --engine"
                    : "");
    return;
  }
  if (!seen.unsupported.empty())
    add("the stand-in driver does not support " +
        util::some_of(Words(seen.unsupported.begin(), seen.unsupported.end()), 3));
  const bool has_program = !subject.jobs.empty() && subject.is_program(0);
  if (has_program && seen.has_used_hip && seen.launches > 0 && seen.hip_calls == 0)
    add("HIP did not write its log, so its errors could not be seen",
        "let the command keep the variables AMD_LOG_LEVEL, AMD_LOG_MASK and AMD_LOG_LEVEL_FILE");
  if (!subject.request.place.engine.empty() && seen.runtimes.empty() && !seen.has_used_hip && seen.launches == 0)
    add("the image has no HIP", "install the ROCm runtime in it");
  for (const RuntimeAnswer& runtime : seen.runtimes)
    if (!runtime.is_loadable) add(runtime.library + " cannot be loaded: " + util::one_line(runtime.detail, 240));

  Words left;
  for (std::size_t index = 0; index < subject.jobs.size(); ++index) {
    const Job& job = subject.jobs[index];
    const JobResult& result = seen.jobs[index];
    if (subject.is_program(index) ? result.endings.empty() : is_unfinished(result, job)) left.push_back(job.name);
    if (job.kind == Job::Kind::kernels && !load_failure(result).empty() && is_excused(job, result, subject))
      add(job.name + " cannot be loaded without its package: " + util::one_line(load_failure(result), 200),
          "test it with a command that imports the package")
          .paths = {job.name};
  }
  if (!left.empty()) add("the test did not get through " + util::some_of(left, 3));
}

}  // namespace

extern const Rule not_tested{
    .id = "not-tested",
    .summary = "all or part of the image could not be tested on the stand-in GPU",
    .why =
        "The result is unknown: it is not a pass, but it does not show that the image is broken. `test` exits with "
        "status 2, and `build` continues.",
    .remedy = "rely on `gfxstack check` for that part, and try it on a real GPU",
    .bad =
        "gpu gfx803\n"
        "/app code=gfx803\n",
    .good =
        "gpu gfx906\n"
        "/app code=gfx906\n",
    .check = check_not_tested,
    .properties = {.depth = Depth::outcome, .leaves_untested = true},
};

}  // namespace gfxstack::test
