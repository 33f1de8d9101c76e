#include <fmt/core.h>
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

void check_file_not_loaded(const Subject& subject, Findings& findings) {
  std::map<std::string, std::pair<Severity, Evidence>> by_reason;
  for (std::size_t index = 0; index < subject.jobs.size(); ++index) {
    const Job& job = subject.jobs[index];
    const std::string failure = subject.is_program(index) ? "" : load_failure(subject.seen.jobs[index]);
    if (failure.empty() || is_excused(job, subject.seen.jobs[index], subject)) continue;
    auto& [severity, evidence] =
        by_reason.try_emplace(reason_in(failure), job.if_unloadable, Evidence{.texts = {failure}}).first->second;
    severity = std::min(severity, job.if_unloadable);
    util::add_once(evidence.paths, job.name);
    if (evidence.related.empty()) evidence.related = job.related;
  }
  for (const auto& [reason, found] : by_reason) {
    const Words& paths = found.second.paths;
    findings.add(found.first,
                 fmt::format("{}{} cannot be loaded: {}", paths[0],
                             paths.size() == 1 ? "" : fmt::format(" and {} more", paths.size() - 1),
                             util::one_line(reason, 300)),
                 found.second);
  }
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
