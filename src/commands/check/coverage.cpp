#include "commands/check/coverage.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/util/text.hpp"
#include "inputs/host/overrides.hpp"

namespace gfxstack::check {
namespace {

PieceCoverage cover_file(const CodeFile& file, const Row& row, const gpu::Device& device,
                         const catalogue::HipHistory& history) {
  PieceCoverage result{.file = &file, .support = Support::unknown};
  if (!file.damage().empty()) return result;
  bool compiles = false;
  for (const binary::Bundle& bundle : *file.bundles) {
    Selection selection = select_code(bundle, device, file.runtime, history);
    if (selection.match != gpu::Match::none) ++result.matched;
    if (!selection.obstacle.empty()) result.obstacle = std::move(selection.obstacle);
    compiles = compiles || selection.match == gpu::Match::spirv;
  }
  const auto total = static_cast<double>(file.bundles->size());
  const double may_lack = row.library == nullptr || !result.obstacle.empty() ? 0 : row.library->narrow_bundles * total;
  result.support = result.matched == 0                                      ? Support::missing
                   : total - static_cast<double>(result.matched) > may_lack ? Support::partial
                   : compiles                                               ? Support::run_time
                                                                            : Support::covered;
  return result;
}

RowCoverage cover_row(const Row& row, const gpu::Device& device, const inventory::Tree& tree,
                      const catalogue::HipHistory& history) {
  const bool run_time = row.compiles_at_run_time;
  const bool made_for = (row.library == nullptr || row.library->is_made_for(device.processor->name)) &&
                        (row.only_for.empty() || std::ranges::count(row.only_for, device.processor->name) > 0);
  RowCoverage result{.support = row.wrong_torch != nullptr     ? Support::missing
                                : run_time && row.data.empty() ? Support::run_time
                                                               : Support::covered};
  for (const DataPlace& place : row.data) {
    DataState state = judge_data(place, row.library->data->layout, device, tree, history);
    if (state.support == Support::no_kernel_data && !made_for) state = {Support::not_made_for};
    if (state.support >= result.support) continue;
    result.support = state.support;
    result.data = std::move(state);
    result.place = &place;
  }
  for (const Alternatives& piece : row.pieces) {
    PieceCoverage best;
    for (const CodeFile* file : piece) {
      PieceCoverage candidate = cover_file(*file, row, device, history);
      if (best.file == nullptr || candidate.support > best.support ||
          (candidate.support == best.support && best.obstacle.empty() && !candidate.obstacle.empty()))
        best = std::move(candidate);
      if (best.support == Support::covered) break;
    }
    best.piece = &piece;
    if (const inventory::Node* hiding = hiding_variant(*best.file->node, best.file->variants, device)) {
      result.data.hiding = hiding;
      result.support = std::min(result.support, Support::no_kernel_data);
    }
    if (best.support == Support::missing || best.support == Support::partial) {
      if (!made_for) best.support = Support::not_made_for;
      if (run_time) best.support = Support::run_time;
    }
    result.support = std::min(result.support, best.support);
    if (best.support <= Support::partial) result.gaps.push_back(std::move(best));
  }
  return result;
}

}  // namespace

DeviceCoverage cover(const CodeMap& code, const gpu::Device& device, const inventory::Tree& tree,
                     const catalogue::HipHistory& history) {
  DeviceCoverage result{.device = device, .verdict = Support::covered};
  bool anything_for_it = false;
  for (const Row& row : code.rows()) {
    const RowCoverage& coverage = result.rows.emplace_back(cover_row(row, device, tree, history));
    if (!row.counts()) continue;
    anything_for_it = anything_for_it || coverage.support != Support::not_made_for;
    const Support if_lacking = row.role_on(device.processor->name).is_needed() ? Support::missing : Support::partial;
    if (coverage.support <= Support::no_kernel_data) result.verdict = std::min(result.verdict, if_lacking);
    for (const PieceCoverage& gap : coverage.gaps)
      if (gap.support != Support::missing) result.verdict = std::min(result.verdict, gap.support);
  }
  if (!anything_for_it) result.verdict = Support::unknown;
  return result;
}

std::string GpuCoverage::override_advice() const {
  if (safe_override == nullptr) return "";
  return fmt::format("\n{} can run the {} code that is here: set HSA_OVERRIDE_GFX_VERSION={} on that host",
                     gpu.target.processor, safe_override->name, host::override_for(safe_override->name));
}

}  // namespace gfxstack::check
