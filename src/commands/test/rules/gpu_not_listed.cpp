#include <fmt/core.h>
#include <algorithm>
#include "base/util/lists.hpp"
#include "base/util/text.hpp"
#include "commands/test/rule.hpp"

namespace gfxstack::test {
namespace {

void check_gpu_not_listed(const Subject& subject, Findings& findings) {
  const std::string gpu = subject.gpu.label();
  bool has_found = false;
  for (const RuntimeAnswer& runtime : subject.seen.runtimes) {
    if (!is_at_fault(runtime, subject)) continue;
    has_found = true;
    Evidence evidence{.paths = {runtime.library}, .texts = subject.seen.probe_messages, .is_explained = true};
    evidence.texts.push_back(runtime.detail);
    const std::string said =
        subject.seen.probe_messages.empty() ? "" : " (" + util::one_line(subject.seen.probe_messages[0], 160) + ")";
    findings.add(Severity::error,
                 fmt::format("{} cannot use {}{}: {}{}", runtime.library, gpu,
                             runtime.lists_control ? ", although it can use another GPU with no mask or override" : "",
                             util::one_line(runtime.detail, 160), said),
                 evidence);
  }
  // The program itself can hide the GPU, or load a copy of HIP that was not asked.
  for (std::size_t job = 0; job < subject.jobs.size() && !has_found; ++job) {
    const JobResult& result = subject.seen.jobs[job];
    const auto is_no_gpu = [&](const report::HipError& each) {
      return util::has(subject.settings.no_gpu_errors, each.error);
    };
    has_found = subject.is_program(job) ? result.launches == 0 && std::ranges::any_of(result.hip_errors, is_no_gpu)
                                        : !result.no_device.empty();
    if (has_found)
      findings.add(
          Severity::error,
          fmt::format("HIP does not list {} in {}", gpu,
                      subject.is_program(job) ? subject.title_of(job) : "a process with " + subject.jobs[job].name),
          {.texts = {"hipErrorNoDevice", result.no_device}, .is_explained = true});
  }
}

}  // namespace

extern const Rule gpu_not_listed{
    .id = "gpu-not-listed",
    .summary = "the image's HIP does not list the GPU, or cannot work with it",
    .why =
        "Programs then fail, or silently fall back to the CPU. The test also tries the same HIP with a second GPU, to "
        "make sure that the stand-in is not at fault.",
    .remedy =
        "use a ROCm that knows the GPU, and remove HSA_OVERRIDE_GFX_VERSION and *_VISIBLE_DEVICES variables from the "
        "image",
    .bad =
        "gpu gfx950\n"
        "/app code=gfx942\n"
        "run /app launch\n",
    .good =
        "gpu gfx942\n"
        "/app code=gfx942\n"
        "run /app launch\n",
    .check = check_gpu_not_listed,
    .properties = {.depth = Depth::no_gpu},
};

}  // namespace gfxstack::test
