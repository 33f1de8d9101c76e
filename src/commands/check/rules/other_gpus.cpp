#include <fmt/core.h>

#include <algorithm>

#include "base/util/some_of.hpp"
#include "base/util/text.hpp"
#include "commands/check/rule.hpp"
#include "commands/check/size.hpp"
#include "domain/gpu/target_text.hpp"

namespace gfxstack::check {
namespace {

// In either xnack mode, or under a safe override.
bool could_use(const GpuCoverage& gpu, const std::string& processor) {
  const gpu::Processor& own = *gpu.usual().device.processor;
  return processor == own.name || processor == own.generic || processor == gpu::kSpirv ||
         processor == gpu.gpu.target.processor || std::ranges::count(own.runs_code_for, processor) > 0;
}

void check_other_gpus(const Subject& subject, Findings& findings) {
  if (!subject.gpus_were_asked || !subject.inventory.artifact().is_image) return;
  std::uint64_t bytes = 0;
  std::vector<std::string> others;
  for (const auto& [target, size] : subject.size.by_target) {
    const std::string processor(gpu::processor_of(target));
    if (std::ranges::any_of(subject.gpus, [&](const GpuCoverage& gpu) { return could_use(gpu, processor); })) continue;
    bytes += size;
    if (std::ranges::count(others, processor) == 0) others.push_back(processor);
  }
  if (!is_worth_saving(bytes, subject.size)) return;
  findings.add(Severity::warning,
               fmt::format("{} of {} is code and data for GPUs that were not asked about: {}", util::human_bytes(bytes),
                           util::human_bytes(subject.size.live_bytes), util::some_of(others, 4)));
}

}  // namespace

extern const Rule other_gpus{
    .id = "other-gpus",
    .summary = "much of the image is for GPUs other than the requested ones",
    .why =
        "A general-purpose ROCm stack has code for a dozen GPUs, which is often most of its size. A host usually needs "
        "the code for only one.",
    .remedy = "run `gfxstack slim`, or build with fewer targets; if the image is meant for many GPUs, ignore this",
    .bad = "gpu gfx942\n/app code=gfx942\n/opt/data/tuning_gfx90a.dat size=900000000",
    .good = "gpu gfx942\n/app code=gfx942\n/opt/data/tuning_gfx942.dat size=900000000",
    .check = check_other_gpus,
    .properties = {.is_fixed_by_slim = true},
};

}  // namespace gfxstack::check
