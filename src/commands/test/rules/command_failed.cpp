#include <fmt/core.h>
#include <system_error>
#include "base/util/lists.hpp"
#include "base/util/text.hpp"
#include "commands/test/rule.hpp"

namespace gfxstack::test {
namespace {

// Returns the last line that speaks of an error, or else the very last.
std::string last_complaint(const std::string& output) {
  std::string found = last_lines(output, 1);
  for (const std::string_view line : util::split(output, "\n"))
    if (util::contains(util::lower(line), "error")) found = util::one_line(line, 240);
  return found;
}

void check_command_failed(const Subject& subject, Findings& findings) {
  for (std::size_t job = 0; job < subject.jobs.size(); ++job) {
    const JobResult& result = subject.seen.jobs[job];
    if (!subject.is_program(job) || result.endings.empty()) continue;
    const Ending& ending = result.endings[0];
    const bool is_command = subject.jobs[job].kind == Job::Kind::command;
    if (ending.how == Ending::How::unstartable)
      findings.add(Severity::error,
                   fmt::format("{} cannot be started: {}", subject.jobs[job].argv[0],
                               std::generic_category().message(ending.value)),
                   {}, "name a program of the image; the command is not run through a shell");
    if (ending.how != Ending::How::exited) continue;
    const bool is_accepted =
        is_command ? subject.request.port == 0 && util::has(subject.request.accepted_statuses, ending.value)
                   : ending.value == 0;
    if (is_accepted) continue;
    const std::string last = last_complaint(ending.tail);
    findings.add(Severity::error,
                 fmt::format("{} ended with the status {} on {}{}{}", subject.title_of(job), ending.value,
                             subject.gpu.label(), is_command && subject.request.port != 0 ? " before it was ready" : "",
                             last.empty() ? "" : ": " + last),
                 {.texts = Subject::texts_of(result)},
                 with_output(is_command && result.launches > 0 && subject.request.port == 0
                                 ? fmt::format("if it failed only because its results are wrong, as they always are on "
                                               "a stand-in GPU, pass --accept-status {}",
                                               ending.value)
                                 : "fix the error that its output shows",
                             result));
  }
}

}  // namespace

extern const Rule command_failed{
    .id = "command-failed",
    .summary = "the command or a framework's probe could not start, or exited with a status that is not accepted",
    .why =
        "A stand-in GPU executes no kernels, so their results are meaningless. A program that checks its own results "
        "therefore fails too.",
    .remedy = "read its last output; if it failed only because its results are wrong, pass --accept-status",
    .bad =
        "gpu gfx1100\n"
        "/app code=gfx1100\n"
        "run /app launch exit 3\n",
    .good =
        "gpu gfx1100\n"
        "/app code=gfx1100\n"
        "options --accept-status 3\n"
        "run /app launch exit 3\n",
    .check = check_command_failed,
    .properties = {.depth = Depth::outcome, .is_about_programs = true},
};

}  // namespace gfxstack::test
