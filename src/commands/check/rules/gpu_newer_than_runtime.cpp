#include <fmt/core.h>

#include <algorithm>

#include "commands/check/rule.hpp"

namespace gfxstack::check {
namespace {

void check_gpu_newer_than_runtime(const Subject& subject, Findings& findings) {
  const std::vector<HipRuntime>& runtimes = subject.code.runtimes();
  if (!subject.gpus_were_asked || runtimes.empty()) return;
  for (const GpuCoverage& gpu : subject.gpus) {
    const gpu::Processor& processor = *gpu.usual().device.processor;
    const auto is_older = [&](const HipRuntime& runtime) {
      return !runtime.rocr.empty() && runtime.rocr < processor.known_since;
    };
    const auto refuses = [&](const HipRuntime& runtime) {
      return !runtime.hip.empty() && util::Version(runtime.hip.major_minor()) <= processor.unknown_to;
    };
    const bool is_refused = !processor.unknown_to.empty() && std::ranges::all_of(runtimes, refuses);
    if (!is_refused && !std::ranges::all_of(runtimes, is_older)) continue;
    findings
        .add(is_refused ? Severity::error : Severity::warning,
             fmt::format("the runtime is from ROCm {}, and {} is first known to work with {}",
                         (is_refused ? runtimes[0].hip : runtimes[0].rocr).major_minor(), processor.name,
                         processor.known_since.major_minor()),
             {runtimes[0].library})
        .gpus = {gpu.gpu.target.id()};
  }
}

}  // namespace

extern const Rule gpu_newer_than_runtime{
    .id = "gpu-newer-than-runtime",
    .summary = "the artifact's ROCm is older than the GPU",
    .why = "A ROCm runtime that does not know a GPU does not list it as a device, even if there is code for it.",
    .remedy = "use a newer ROCm",
    .bad = "gpu gfx1201\n/usr/lib/libamdhip64.so.6.1.40093 elf\n/opt/app/copy code=gfx1201",
    .good = "gpu gfx1201\n/usr/lib/libamdhip64.so.6.4.43484 elf\n/opt/app/copy code=gfx1201",
    .check = check_gpu_newer_than_runtime,
};

}  // namespace gfxstack::check
