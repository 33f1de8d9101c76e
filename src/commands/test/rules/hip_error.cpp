#include <fmt/core.h>
#include "base/util/lists.hpp"
#include "base/util/text.hpp"
#include "commands/test/rule.hpp"

namespace gfxstack::test {
namespace {

void check_hip_error(const Subject& subject, Findings& findings) {
  for (std::size_t job = 0; job < subject.jobs.size(); ++job) {
    const JobResult& result = subject.seen.jobs[job];
    const std::vector<report::HipError> errors = subject.plain_errors(result);
    if (!subject.is_program(job) || errors.empty()) continue;
    // Later errors mostly follow from the first.
    const report::HipError& first = errors[0];
    Evidence evidence{.texts = Subject::texts_of(result)};
    evidence.texts.insert(evidence.texts.begin(), first.error);
    if (!first.file.empty()) evidence.paths = {first.file};
    Finding& finding = findings.add(
        Severity::error,
        fmt::format(
            "in {}, {} returned {} on {}{}{}", subject.title_of(job), first.call, first.error, subject.gpu.label(),
            first.file.empty() ? "" : " for a kernel of " + first.file,
            errors.size() == 1 ? "" : ", and " + util::count_of(errors.size() - 1, "other error") + " followed"),
        evidence);
    if (!result.hip_messages.empty()) finding.help += "\nHIP said: " + util::one_line(result.hip_messages[0], 240);
  }
}

}  // namespace

extern const Rule hip_error{
    .id = "hip-error",
    .summary = "a HIP call returned an error, whether or not the program checked for it",
    .why =
        "A launch that fails computes nothing. A program that does not check for errors then goes on with wrong data.",
    .remedy = "run it again with --format json, which lists every error",
    .bad =
        "gpu gfx1100\n"
        "/app code=gfx906\n"
        "run /app launch\n",
    .good =
        "gpu gfx1100\n"
        "/app code=gfx1100\n"
        "run /app launch\n",
    .check = check_hip_error,
    .properties = {.is_about_programs = true},
};

}  // namespace gfxstack::test
