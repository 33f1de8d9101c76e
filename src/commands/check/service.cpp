#include "commands/check/service.hpp"

#include <algorithm>
#include "base/util/some_of.hpp"
#include "base/util/text.hpp"
#include "commands/check/device_wheels.hpp"
#include "commands/check/subject.hpp"
#include "commands/check/verdict.hpp"

namespace gfxstack::check {
namespace {

std::string gaps_of(const report::CheckReport& report, std::size_t index) {
  constexpr std::size_t kNamesShown = 4;
  const Support code = report.gpus[index].code;
  const Support mildest = code == Support::missing ? Support::no_kernel_data : Support::partial;
  std::vector<std::string> lacking;
  for (const report::MatrixRow& row : report.matrix)
    if (row.counts && row.by_gpu[index] <= mildest) lacking.push_back(row.name);
  if (code == Support::covered || lacking.empty()) return "";
  return (code == Support::missing   ? "nothing for it in "
          : code == Support::partial ? "only part of what it needs in "
                                     : "files that cannot be read in ") +
         util::some_of(lacking, kNamesShown);
}

}  // namespace

Service service_for(const Subject& subject, const report::CheckReport& report, std::size_t index) {
  const report::GpuVerdict& gpu = report.gpus[index];
  Service service{.verdict = gpu.verdict(),
                  .cannot_run = gpu.code == Support::missing || gpu.is_stopped,
                  .reason = gaps_of(report, index),
                  .safe_override = gpu.safe_override};
  for (const MissingWheels& missing : missing_device_wheels(subject, subject.gpus[index]))
    if (!missing.is_served) service.device_wheels.push_back(missing.requirement);
  if (subject.has_nothing_for(subject.gpus[index])) {
    // With a run time, programs can still be mounted or compiled.
    const bool has_hip = !subject.code.runtimes().empty();
    service.cannot_run = service.cannot_run || !has_hip;
    service.reason = has_hip ? "HIP, but no GPU code for it" : "neither HIP nor code for AMD GPUs";
  }
  const auto stops_it = [&](const report::Finding& finding) { return stops_gpu(finding, gpu.gpu.target.id()); };
  if (service.verdict == Support::broken)
    service.reason = "an error that stops its GPU stack: " + std::ranges::find_if(report.findings, stops_it)->message;
  return service;
}

}  // namespace gfxstack::check
