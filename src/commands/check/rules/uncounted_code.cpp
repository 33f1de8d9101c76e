#include <fmt/core.h>

#include <set>

#include "base/util/text.hpp"
#include "commands/check/rule.hpp"

namespace gfxstack::check {
namespace {

void check_uncounted_code(const Subject& subject, Findings& findings) {
  std::set<const Alternatives*> seen;
  std::vector<const inventory::Node*> files;
  std::set<std::string> reasons;
  for (std::size_t index = 0; index < subject.code.rows().size(); ++index) {
    const Row& row = subject.code.rows()[index];
    if (row.counts()) continue;
    const auto note = [&](const Alternatives& piece) {
      if (!seen.insert(&piece).second) return;
      for (const CodeFile* file : piece) files.push_back(file->node);
      reasons.insert(row.role.what);
    };
    for (const Alternatives& piece : row.pieces)
      if (!piece[0]->damage().empty()) note(piece);
    for (const GpuCoverage& gpu : subject.gpus)
      for (const PieceCoverage& gap : gpu.usual().rows[index].gaps) note(*gap.piece);
  }
  if (files.empty()) return;
  findings.add(Severity::note,
               fmt::format("missing or damaged GPU code in {} does not affect the verdict: {}",
                           util::count_of(files.size(), "file"), util::join(reasons, "; ")),
               files);
}

}  // namespace

extern const Rule uncounted_code{
    .id = "uncounted-code",
    .summary = "files that a workload does not load lack code for a GPU",
    .why =
        "Packages' tests and samples, build trees, static archives and copies of a library that the loader would not "
        "pick are left out of the verdict.",
    .remedy = "no action is needed unless you run these files; to check one, pass its path to `gfxstack check`",
    .bad = "gpu gfx942\n/opt/app/copy code=gfx942\n/opt/rocm/share/hip/samples/square code=gfx906",
    .good = "gpu gfx942\n/opt/app/copy code=gfx942\n/opt/rocm/share/hip/samples/square code=gfx942",
    .check = check_uncounted_code,
};

}  // namespace gfxstack::check
