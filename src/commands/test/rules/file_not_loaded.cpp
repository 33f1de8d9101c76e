#include <fmt/core.h>
#include <cerrno>
#include <map>
#include "base/util/lists.hpp"
#include "base/util/text.hpp"
#include "commands/test/rule.hpp"

namespace gfxstack::test {
namespace {

// Many files can fail for one reason, which the loader words the same but for the name of the program.
std::string reason_in(const std::string& failure) {
  constexpr std::string_view kMark = "error while loading shared libraries: ";
  return util::contains(failure, kMark) ? failure.substr(failure.find(kMark) + kMark.size()) : failure;
}

// Wheels often hold helper programs without the permission to execute them, and work all the same.
bool lacks_permission_to_execute(const Job& job, const JobResult& result) {
  const Ending& ending = result.endings.at(0);
  return ending.how == Ending::How::unstartable && ending.value == EACCES && job.argv.at(0) == job.name;
}

std::string first_of(const Words& paths) {
  return paths.size() == 1 ? paths[0] : fmt::format("{} and {} more", paths[0], paths.size() - 1);
}

void check_file_not_loaded(const Subject& subject, Findings& findings) {
  Words not_executable;
  std::map<std::string, std::pair<Severity, Evidence>> by_reason;
  for (std::size_t index = 0; index < subject.jobs.size(); ++index) {
    const Job& job = subject.jobs[index];
    const std::string failure = subject.is_program(index) ? "" : load_failure(subject.seen.jobs[index]);
    if (failure.empty() || is_excused(job, subject.seen.jobs[index], subject)) continue;
    if (lacks_permission_to_execute(job, subject.seen.jobs[index])) {
      util::add_once(not_executable, job.name);
      continue;
    }
    auto& [severity, evidence] =
        by_reason.try_emplace(reason_in(failure), job.if_unloadable, Evidence{.texts = {failure}}).first->second;
    severity = std::min(severity, job.if_unloadable);
    util::add_once(evidence.paths, job.name);
    if (evidence.related.empty()) evidence.related = job.related;
  }
  for (const auto& [reason, found] : by_reason)
    findings.add(found.first, first_of(found.second.paths) + " cannot be loaded: " + util::one_line(reason, 300),
                 found.second);
  if (!not_executable.empty())
    findings.add(Severity::warning,
                 "the image's user may not execute " + first_of(not_executable) + ", so that GPU code was not loaded",
                 {.paths = not_executable, .is_explained = true},
                 "if the workload needs the program, make it executable with `chmod a+x`");
}

}  // namespace

extern const Rule file_not_loaded{
    .id = "file-not-loaded",
    .summary = "a program or library of the GPU stack fails to load in the image, or crashes while loading",
    .why = "A library that is missing, too old or lacks a symbol stops the workload before it reaches the GPU.",
    .remedy = "install what it needs, from the same ROCm release",
    .bad =
        "gpu gfx1100\n"
        "/usr/lib/libops.so code=gfx1100 needs=libgone.so\n",
    .good =
        "gpu gfx1100\n"
        "/usr/lib/libops.so code=gfx1100\n",
    .check = check_file_not_loaded,
};

}  // namespace gfxstack::test
