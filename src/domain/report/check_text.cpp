#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/util/text.hpp"
#include "domain/report/check_report.hpp"
#include "domain/report/table.hpp"

namespace gfxstack::report {
namespace {

using Rows = std::vector<std::vector<Cell>>;

constexpr std::size_t kRowsShown = 20;
constexpr std::size_t kMostColumnsWithProducts = 4;

// The first screen has room for a limited number, and the worst of them matter most.
std::vector<const MatrixRow*> rows_to_show(const CheckReport& report, const TextStyle& style, std::size_t& left_out) {
  std::vector<const MatrixRow*> rows;
  for (const MatrixRow& row : report.matrix)
    if (row.counts || style.verbose) rows.push_back(&row);
  left_out = style.verbose || rows.size() <= kRowsShown ? 0 : rows.size() - kRowsShown;
  if (left_out == 0) return rows;
  std::ranges::stable_sort(rows, {}, [](const MatrixRow* row) {
    return row->by_gpu.empty() ? Support::covered : std::ranges::min(row->by_gpu);
  });
  rows.resize(kRowsShown);
  return rows;
}

Rows coverage_table(const CheckReport& report, const std::vector<const MatrixRow*>& shown) {
  Rows rows{{{}}};
  std::vector<Cell> verdicts{{"verdict", kBold}};
  for (const GpuVerdict& gpu : report.gpus) {
    rows[0].push_back({report.gpus.size() > kMostColumnsWithProducts ? gpu.gpu.target.id() : gpu.gpu.label(), kBold});
    verdicts.push_back({std::string(name_of(gpu.verdict())), colour_of(gpu.verdict())});
  }
  for (const MatrixRow* row : shown) {
    rows.push_back({{row->title()}});
    for (const Support support : row->by_gpu)
      rows.back().push_back({std::string(cell_text(support)), colour_of(support)});
  }
  rows.push_back(verdicts);
  return rows;
}

// With no GPU asked about there can be thirty columns, so each row lists its targets instead.
Rows served_table(const CheckReport& report, const std::vector<const MatrixRow*>& shown) {
  Rows rows;
  for (const MatrixRow* row : shown) {
    const bool run_time = row->targets.empty() && std::ranges::count(row->by_gpu, Support::unknown) == 0;
    rows.push_back({{row->title()},
                    {run_time               ? "at run time"
                     : row->targets.empty() ? "unknown"
                                            : util::join(row->targets, " ")}});
  }
  for (const auto& [title, verdict] :
       {std::pair("serves", Support::covered), {"in part", Support::partial}, {"broken", Support::broken}}) {
    std::vector<std::string> targets;
    for (const GpuVerdict& gpu : report.gpus)
      if (gpu.verdict() == verdict) targets.push_back(gpu.gpu.target.id());
    if (!targets.empty()) rows.push_back({{title, kBold}, {util::join(targets, " "), colour_of(verdict)}});
    if (targets.empty() && verdict == Support::covered)
      rows.push_back(
          {{title, kBold},
           {report.matrix.empty()                                       ? "no AMD GPU: it has no code for any"
            : std::ranges::any_of(report.gpus, &GpuVerdict::is_stopped) ? "no GPU, until its errors are fixed"
                                                                        : "no GPU in full by its compiled code"}});
  }
  return rows;
}

std::string size_text(const Size& size, const TextStyle& style) {
  std::uint64_t gpu_bytes = 0;
  Rows targets;
  for (const auto& [target, bytes] : size.by_target) {
    gpu_bytes += bytes;
    targets.push_back({{"  " + target}, {util::human_bytes(bytes)}});
  }
  std::string text = "size: " + util::human_bytes(size.live_bytes);
  if (gpu_bytes > 0) text += ", of which " + util::human_bytes(gpu_bytes) + " is for GPUs";
  if (size.dead_bytes > 0) text += "; " + util::human_bytes(size.dead_bytes) + " more is hidden by later layers";
  return text + "\n" + (style.verbose ? table_text(targets, style) : "");
}

}  // namespace

std::string_view colour_of(Support support) {
  constexpr std::array<std::string_view, 9> kColours{"31", "31", "31", "31", "33", "", "32", "32", "32"};
  return kColours.at(static_cast<std::size_t>(support));
}

std::string_view cell_text(Support support) {
  constexpr std::array<std::string_view, 9> kWords{
      "no", "no kernel data", "unknown", "broken", "partly", "not made for it", "at run time", "yes, untuned", "yes"};
  return kWords.at(static_cast<std::size_t>(support));
}

std::string to_text(const CheckReport& report, const TextStyle& style) {
  std::string text = fmt::format("{} ({}{}{})\n\n", util::printable(report.name), report.source,
                                 report.digest.empty() ? "" : ", ", report.digest);
  if (report.source == kRecipeSource) return text + to_text(report.findings, style);
  std::size_t left_out = 0;
  const std::vector<const MatrixRow*> shown = rows_to_show(report, style, left_out);
  text += table_text(report.gpus_were_asked ? coverage_table(report, shown) : served_table(report, shown), style);
  if (left_out > 0) text += fmt::format("and {} (see --verbose)\n", util::count_of(left_out, "more row"));
  if (!report.gpus_were_asked) text += "no GPU was named, so gaps fail nothing; add --gpu\n";
  if (report.is_quick) text += fmt::format("{}\n", kQuickScanNotice);
  if (!report.tests.empty()) text += "\n" + to_text(report.tests, style);
  return text + "\n" + size_text(report.size, style) + "\n" + to_text(report.findings, style);
}

}  // namespace gfxstack::report
