#include <fmt/core.h>
#include <algorithm>
#include "base/util/lists.hpp"
#include "base/util/text.hpp"
#include "commands/test/rule.hpp"

namespace gfxstack::test {
namespace {

void check_out_of_gpu_memory(const Subject& subject, Findings& findings) {
  for (std::size_t job = 0; job < subject.jobs.size(); ++job) {
    const std::vector<report::HipError>& errors = subject.seen.jobs[job].hip_errors;
    const auto found = std::ranges::find_if(
        errors, [&](const report::HipError& each) { return util::has(subject.settings.memory_errors, each.error); });
    if (!subject.is_program(job) || found == errors.end()) continue;
    findings.add(Severity::error, fmt::format("{} ran out of memory in {}: the {} has {}, and at most {} were in use",
                                              subject.title_of(job), found->call, subject.card->name,
                                              util::human_bytes(subject.card->facts.memory),
                                              util::human_bytes(subject.seen.peak_bytes)));
  }
}

}  // namespace

extern const Rule out_of_gpu_memory{
    .id = "out-of-gpu-memory",
    .summary = "an allocation did not fit into the GPU's memory",
    .why =
        "The stand-in has the memory of the real card, and counts every process against it. On the card the same "
        "allocation would fail.",
    .remedy = "use a smaller model, context or batch; or name your own card with --gpu, or its memory with --memory",
    .bad =
        "gpu gfx1100\n"
        "/app code=gfx1100\n"
        "run /app allocate 25 launch\n",
    .good =
        "gpu gfx1100\n"
        "/app code=gfx1100\n"
        "run /app allocate 23 launch\n",
    .check = check_out_of_gpu_memory,
    .properties = {.depth = Depth::memory, .is_about_programs = true},
};

}  // namespace gfxstack::test
