#include "check/coverage.hpp"

#include <fmt/core.h>

#include <algorithm>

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

RowCoverage cover_row(const Row& row, const gpu::Device& device, const catalogue::HipHistory& history) {
  const bool run_time = row.library != nullptr && row.library->run_time;
  const bool made_for = row.library == nullptr || row.library->is_made_for(device.processor->name);
  RowCoverage result{.support = run_time ? Support::run_time : Support::covered};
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

DeviceCoverage cover(const CodeMap& code, const gpu::Device& device, const catalogue::HipHistory& history) {
  DeviceCoverage result{.device = device, .verdict = Support::covered};
  bool anything_for_it = false;
  for (const Row& row : code.rows()) {
    const RowCoverage& coverage = result.rows.emplace_back(cover_row(row, device, history));
    if (!row.counts()) continue;
    anything_for_it = anything_for_it || coverage.support != Support::not_made_for;
    const bool has_fallback = row.library != nullptr && row.library->has_fallback;
    for (const PieceCoverage& gap : coverage.gaps)
      result.verdict =
          std::min(result.verdict, gap.support == Support::missing && has_fallback ? Support::partial : gap.support);
  }
  if (!anything_for_it) result.verdict = Support::unknown;
  return result;
}

std::string override_value(const gpu::Processor& processor) {
  const std::string digits = processor.name.substr(std::string_view("gfx").size());
  const std::size_t minor = digits.size() - 2;
  return fmt::format("{}.{}.{}", digits.substr(0, minor), digits[minor],
                     std::stoi(digits.substr(minor + 1), nullptr, 16));
}

}  // namespace gfxstack::check
