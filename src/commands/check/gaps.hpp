#pragma once

// Folds the gaps of all GPUs into few findings: one per row and set of GPUs.

#include <functional>
#include <string>
#include <vector>

#include "commands/check/rule.hpp"

namespace gfxstack::check {

struct Gap {
  const Row* row = nullptr;
  std::vector<const GpuCoverage*> gpus;
  std::vector<const PieceCoverage*> pieces;  // as they are on the first of the GPUs

  std::vector<const CodeFile*> files() const;
  // "gfx942 or gfx1100"
  std::string gpu_names() const;
  // The file, or the row with a count, and then `singular` or `plural` to go with it.
  std::string subject(std::string_view singular, std::string_view plural) const;
};

// The gaps in rows that count, in each GPU's usual mode, that `wanted` picks.
std::vector<Gap> find_gaps(const Subject& subject, const std::function<bool(const PieceCoverage&)>& wanted);

// Returns the row's role on that of the GPUs which needs it most.
Role role_for(const Row& row, const std::vector<const GpuCoverage*>& gpus);

// The cure if an override is all that keeps the GPU from its code, and otherwise empty.
std::string cure_for_renaming(const GpuCoverage& gpu, const Subject& subject);

// A gap is only a note if nobody asked about the GPU, and otherwise as severe as the row's role allows.
Finding& add_gap(const Gap& gap, Severity severity, std::string message, const Subject& subject, Findings& findings);

}  // namespace gfxstack::check
