#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "commands/check/rule.hpp"

namespace gfxstack::check {
namespace {

// Empty kernels are normal: most of rocRAND's are, on every target. Only a target with far fewer real ones stands out.
constexpr std::uint64_t kTimesFewer = 4;

std::uint64_t real_kernels(const binary::CodeObject& entry) { return entry.kernels - entry.empty_kernels; }

void check_file(const CodeFile& file, const GpuCoverage& gpu, const Subject& subject, Findings& findings) {
  std::uint64_t real = 0;
  std::uint64_t empty = 0;
  std::map<std::string_view, std::uint64_t> real_by_target;
  for (const binary::Bundle& bundle : *file.bundles) {
    const Selection chosen = select_code(bundle, gpu.usual().device, file.runtime, subject.knowledge.hip);
    if (chosen.entry == nullptr) continue;
    real += real_kernels(*chosen.entry);
    empty += chosen.entry->empty_kernels;
    for (const binary::CodeObject& entry : bundle.entries) real_by_target[entry.target] += real_kernels(entry);
  }
  if (empty == 0) return;
  const auto best = std::ranges::max_element(real_by_target, {}, [](const auto& each) { return each.second; });
  if (best->second == 0 || real * kTimesFewer > best->second) return;
  findings
      .add(subject.gpus_were_asked ? Severity::warning : Severity::note,
           fmt::format("{} has {} real and {} empty kernels for {}, but {} real ones for {}", file.path, real, empty,
                       gpu.gpu.target.id(), best->second, best->first),
           {file.node})
      .gpus = {gpu.gpu.target.id()};
}

void check_empty_kernels(const Subject& subject, Findings& findings) {
  if (subject.request.reading != binary::Reading::deep) return;
  for (const Row& row : subject.code.rows())
    for (const CodeFile* file : row.counts() ? row.files() : std::vector<const CodeFile*>())
      for (const GpuCoverage& gpu : subject.gpus) check_file(*file, gpu, subject, findings);
}

}  // namespace

extern const Rule empty_kernels{
    .id = "empty-kernels",
    .summary = "a GPU's kernels are present but empty (found only with --deep)",
    .why =
        "If an #if removes a kernel's body, the kernel still exists under its name. Launching it succeeds and computes "
        "nothing.",
    .remedy = "look in the source for an #if on the GPU target; this version may not support the GPU",
    .bad = "gpu gfx1100\ndeep\n/opt/app/libops.so code=gfx942,gfx1100 empty=gfx1100",
    .good = "gpu gfx1100\ndeep\n/opt/app/libops.so code=gfx942,gfx1100",
    .check = check_empty_kernels,
};

}  // namespace gfxstack::check
