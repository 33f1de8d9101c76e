#include <fmt/core.h>

#include "base/util/text.hpp"
#include "domain/report/markdown.hpp"

namespace gfxstack::report {
namespace {

MarkdownRows matrix_rows(const CheckReport& report, bool verbose) {
  MarkdownRows rows{{""}, {"**verdict**"}};
  for (const GpuVerdict& gpu : report.gpus) {
    rows[0].push_back(code_span(gpu.gpu.label()));
    rows[1].push_back(markdown_cell(gpu.verdict(), name_of(gpu.verdict())));
  }
  for (const MatrixRow& row : report.matrix) {
    if (!row.counts && !verbose) continue;
    rows.push_back({code_span(row.title())});
    for (const Support support : row.by_gpu) rows.back().push_back(markdown_cell(support, cell_text(support)));
  }
  return rows;
}

}  // namespace

std::string to_markdown(const CheckReport& report, bool verbose) {
  const TextStyle style{.verbose = verbose};
  std::string text = "### " + code_span(report.name) + "\n\n";
  if (report.source == kRecipeSource) return text + code_block(to_text(report.findings, style));
  if (!report.gpus.empty()) text += markdown_table(matrix_rows(report, verbose)) + "\n";
  if (!report.gpus_were_asked) text += "No GPU was named, so gaps fail nothing.\n\n";
  if (report.is_quick) text += fmt::format("{}.\n\n", kQuickScanNotice);
  if (!report.tests.empty()) text += code_block(to_text(report.tests, style)) + "\n";
  return text + "The files take " + util::human_bytes(report.size.live_bytes) + ".\n\n" +
         code_block(to_text(report.findings, style));
}

}  // namespace gfxstack::report
