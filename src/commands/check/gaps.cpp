#include "commands/check/gaps.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/util/text.hpp"
#include "inputs/host/overrides.hpp"

namespace gfxstack::check {
namespace {

std::vector<std::string> ids_of(const std::vector<const GpuCoverage*>& gpus) {
  std::vector<std::string> ids(gpus.size());
  std::ranges::transform(gpus, ids.begin(), [](const GpuCoverage* gpu) { return gpu->gpu.target.id(); });
  return ids;
}

}  // namespace

std::vector<const CodeFile*> Gap::files() const {
  std::vector<const CodeFile*> all;
  for (const PieceCoverage* piece : pieces) all.insert(all.end(), piece->piece->begin(), piece->piece->end());
  return all;
}

std::string Gap::gpu_names() const {
  const std::string names = util::join_words(ids_of(gpus), "or");
  const std::string& reported = gpus[0]->usual().device.target.processor;
  return reported == gpus[0]->gpu.target.processor ? names : fmt::format("{} (overridden to {})", names, reported);
}

std::string Gap::subject(std::string_view singular, std::string_view plural) const {
  const std::vector<const CodeFile*> all = files();
  if (all.size() == 1) return fmt::format("{} {}", all[0]->path, singular);
  return fmt::format("{} files of {} {}", all.size(), row->title(), plural);
}

std::vector<Gap> find_gaps(const Subject& subject, const std::function<bool(const PieceCoverage&)>& wanted) {
  std::vector<Gap> gaps;
  for (std::size_t index = 0; index < subject.code.rows().size(); ++index) {
    const Row& row = subject.code.rows()[index];
    if (!row.counts()) continue;
    // Pointers into one vector, so these maps are in the order of the pieces and of the GPUs.
    std::map<const Alternatives*, Gap> by_piece;
    for (const GpuCoverage& gpu : subject.gpus) {
      for (const PieceCoverage& piece : gpu.usual().rows[index].gaps)
        if (wanted(piece))
          by_piece.try_emplace(piece.piece, Gap{&row, {}, {&piece}}).first->second.gpus.push_back(&gpu);
    }
    std::map<std::vector<const GpuCoverage*>, Gap> by_gpus;
    for (const auto& [piece, gap] : by_piece)
      by_gpus.try_emplace(gap.gpus, Gap{&row, gap.gpus}).first->second.pieces.push_back(gap.pieces[0]);
    for (auto& [gpus, gap] : by_gpus) gaps.push_back(std::move(gap));
  }
  return gaps;
}

Role role_for(const Row& row, const std::vector<const GpuCoverage*>& gpus) {
  Role most = Role::unused("");
  for (const GpuCoverage* gpu : gpus)
    if (Role role = row.role_on(gpu->usual().device.processor->name); role.need < most.need) most = std::move(role);
  return most;
}

std::string cure_for_renaming(const GpuCoverage& gpu, const Subject& subject) {
  const gpu::Target& own = gpu.gpu.target;
  if (gpu.usual().device.target.processor == own.processor || subject.verdict_for(own) < Support::partial) return "";
  return fmt::format("{} is served under its own name: take {} away", own.processor, host::kOverride);
}

Finding& add_gap(const Gap& gap, Severity severity, std::string message, const Subject& subject, Findings& findings) {
  const Role role = role_for(*gap.row, gap.gpus);
  std::vector<const inventory::Node*> nodes;
  for (const CodeFile* file : gap.files()) nodes.push_back(file->node);
  Finding& finding = findings.add(subject.gpus_were_asked ? role.severity(severity) : Severity::note,
                                  message.append(role.consequence()), nodes);
  finding.gpus = ids_of(gap.gpus);
  // What is missing is the GPU's code, whichever files lack it. But one wheel can hold several of ROCm's libraries.
  if (const std::string stem(catalogue::library_stem(nodes[0]->name));
      gap.row->library != nullptr && util::matches_any(gap.row->library->stems, stem))
    finding.subjects = {stem};
  return finding;
}

}  // namespace gfxstack::check
