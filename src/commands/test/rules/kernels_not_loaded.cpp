#include <fmt/core.h>
#include <algorithm>
#include "base/util/text.hpp"
#include "commands/test/rule.hpp"

namespace gfxstack::test {
namespace {

void check_library(const Job& job, const JobResult& result, const Subject& subject, Findings& findings) {
  const std::vector<ItemFailure> failures = failures_of(result);
  Evidence evidence{{job.name}, job.related, Subject::texts_of(result)};
  const bool has_crashed_in_hip = result.is_loaded && !result.items && result.no_device.empty() &&
                                  !result.endings.empty() && result.endings[0].how == Ending::How::signalled;
  if (has_crashed_in_hip)
    findings.add(Severity::error,
                 fmt::format("HIP crashed with {} as it started on {} with the kernels of {}",
                             signal_name(result.endings[0].value), subject.gpu.label(), job.name),
                 evidence);
  if (failures.empty()) return;
  const Severity severity = severity_of_failures(job, result);
  const auto whole = std::ranges::find(failures, 0U, &ItemFailure::loaded);
  const ItemFailure& first = whole == failures.end() ? failures[0] : *whole;
  evidence.texts.insert(evidence.texts.begin(), first.error);
  const std::string kernel = first.kernel.empty() ? "" : " for " + util::one_line(first.kernel, 80);
  if (severity == Severity::note) {
    findings
        .add(severity,
             fmt::format("{} leaves out {} for {}", job.name, util::count_of(result.failed, "kernel"),
                         subject.gpu.label()),
             {.is_explained = true}, "nothing needs to be done, unless the library launches one of them on this GPU")
        .paths = {job.name};
    return;
  }
  findings.add(severity,
               fmt::format("HIP could not load {} of {} (it has {}) for {}, starting with {}{}",
                           util::count_of(failures.size(), "bundle"), job.name, result.items.value_or(0),
                           subject.gpu.label(), first.error, kernel),
               evidence);
}

void check_kernels_not_loaded(const Subject& subject, Findings& findings) {
  Evidence files;
  for (std::size_t index = 0; index < subject.jobs.size(); ++index) {
    const Job& job = subject.jobs[index];
    if (job.kind == Job::Kind::kernels) check_library(job, subject.seen.jobs[index], subject, findings);
    for (const ItemFailure& failure : failures_of(subject.seen.jobs[index])) {
      if (failure.item >= job.files.size()) continue;
      files.paths.push_back(job.files[failure.item]);
      if (files.texts.empty()) files.texts = {failure.error};
    }
  }
  if (!files.paths.empty())
    findings.add(Severity::error,
                 fmt::format("HIP could not load {} for {}, starting with {} for {}",
                             util::count_of(files.paths.size(), "kernel file"), subject.gpu.label(), files.texts[0],
                             files.paths[0]),
                 files);
}

}  // namespace

extern const Rule kernels_not_loaded{
    .id = "kernels-not-loaded",
    .summary = "the image's own HIP cannot load kernels of a library, a program or a kernel file for the GPU",
    .why =
        "The code is absent, damaged, or in a form that this HIP does not know. The first launch of such a kernel "
        "fails or crashes.",
    .remedy = "build it again for this GPU, with a compiler of the same ROCm release as the runtime",
    .bad =
        "gpu gfx1100\n"
        "/usr/lib/libops.so code=gfx906\n",
    .good =
        "gpu gfx1100\n"
        "/usr/lib/libops.so code=gfx906,gfx1100\n",
    .check = check_kernels_not_loaded,
};

}  // namespace gfxstack::test
