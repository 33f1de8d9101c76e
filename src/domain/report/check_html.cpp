#include <fmt/core.h>

#include <algorithm>

#include "base/util/text.hpp"
#include "domain/report/check_report.hpp"
#include "domain/report/html.hpp"

namespace gfxstack::report {
namespace {

using util::human_bytes;

std::string matrix_row(const MatrixRow& row, bool lists_targets) {
  std::string html = fmt::format("<tr><th scope=\"row\">{} <small>{}{}</small></th>", escaped(row.name),
                                 escaped(row.version), row.counts ? "" : " (does not count)");
  for (const Support support : row.by_gpu) html += support_cell(support, cell_text(support));
  if (lists_targets)
    html += "<td>" + (row.targets.empty() ? "no compiled code" : escaped(util::join(row.targets, " "))) + "</td>";
  return html + "</tr>\n";
}

std::set<Support> shown_in(const CheckReport& report) {
  std::set<Support> shown;
  for (const GpuVerdict& gpu : report.gpus) shown.insert(gpu.verdict());
  for (const MatrixRow& row : report.matrix) shown.insert(row.by_gpu.begin(), row.by_gpu.end());
  return shown;
}

std::string test_section(const std::vector<TestResult>& tests) {
  if (tests.empty()) return "";
  std::string html = "<h2>Test</h2>\n<div class=\"scroll\" tabindex=\"0\"><table id=\"test\">\n";
  for (const TestResult& test : tests) {
    const Support like = test.outcome == TestOutcome::passed   ? Support::covered
                         : test.outcome == TestOutcome::failed ? Support::missing
                                                               : Support::partial;
    html += fmt::format("<tr><th scope=\"row\">{} <small>{}</small></th>{}<td>{}</td></tr>\n",
                        escaped(test.gpu.target.id()), escaped(test.card), support_cell(like, name_of(test.outcome)),
                        escaped(what_happened(test)));
  }
  return html + fmt::format("</table></div>\n<p class=\"faint\">{}</p>\n", kNotExecutedNotice);
}

std::string matrix_section(const CheckReport& report) {
  std::string html = "<h2>GPUs</h2>\n";
  if (report.gpus.empty() && report.matrix.empty()) return html + "<p>It has no code for any AMD GPU.</p>\n";
  if (!report.gpus_were_asked) html += "<p class=\"faint\">No GPU was asked about; this is what it has code for.</p>\n";
  if (report.is_quick) html += fmt::format("<p class=\"faint\">{}.</p>\n", kQuickScanNotice);
  html += "<div class=\"scroll\" tabindex=\"0\"><table id=\"matrix\">\n";
  if (!report.gpus.empty()) {
    html += "<tr><td></td>";
    for (const GpuVerdict& gpu : report.gpus)
      html += fmt::format("<th scope=\"col\">{}<br><small>{}</small></th>", escaped(gpu.gpu.target.id()),
                          escaped(gpu.gpu.product));
    html += "</tr>\n<tr class=\"verdict\"><th scope=\"row\">verdict</th>";
    for (const GpuVerdict& gpu : report.gpus) html += support_cell(gpu.verdict(), name_of(gpu.verdict()));
    html += "</tr>\n";
  }
  for (const bool counts : {true, false})
    for (const MatrixRow& row : report.matrix)
      if (row.counts == counts) html += matrix_row(row, report.gpus.empty());
  return html + "</table></div>\n" + legend_of(shown_in(report));
}

// One labelled bar, on a scale that ends at `longest`.
std::string measure(const std::string& label_html, std::uint64_t live, std::uint64_t dead, std::uint64_t longest) {
  std::string bar;
  for (const auto& [kind, bytes] : {std::pair("live", live), {"dead", dead}})
    if (bytes > 0)
      bar += fmt::format(R"(<span class="{}" style="width:{:.2f}%"></span>)", kind,
                         100 * static_cast<double>(bytes) / static_cast<double>(longest));
  return fmt::format("<div class=\"measure\"><span>{}</span><span>{}{}</span><div class=\"bar\">{}</div></div>\n",
                     label_html, human_bytes(live), dead > 0 ? " + " + human_bytes(dead) + " dead" : "", bar);
}

std::string layers_figure(const std::vector<LayerSize>& layers) {
  std::uint64_t longest = 0;
  for (const LayerSize& layer : layers) longest = std::max(longest, layer.live_bytes + layer.dead_bytes);
  std::string html =
      "<figure id=\"by-layer\"><figcaption>By layer <small><span class=\"key live\"></span>live"
      "<span class=\"key dead\"></span>dead</small></figcaption>\n";
  for (std::size_t i = 0; i < layers.size(); ++i)
    html +=
        measure(fmt::format("<b>{}</b> <code>{}</code>", i + 1, escaped(util::one_line(layers[i].step, kLongestStep))),
                layers[i].live_bytes, layers[i].dead_bytes, longest);
  return html + "</figure>\n";
}

std::string gpus_figure(const std::map<std::string, std::uint64_t>& by_target) {
  if (by_target.empty()) return "";
  std::vector<std::pair<std::string, std::uint64_t>> targets(by_target.begin(), by_target.end());
  std::ranges::stable_sort(targets, std::greater(), [](const auto& target) { return target.second; });
  std::string html = "<figure id=\"by-gpu\"><figcaption>Code and data by GPU</figcaption>\n";
  for (const auto& [target, bytes] : targets) html += measure(escaped(target), bytes, 0, targets[0].second);
  return html + "</figure>\n";
}

std::string size_section(const Size& size) {
  const std::string dead = size.dead_bytes == 0
                               ? ""
                               : ", and " + human_bytes(size.dead_bytes) + " dead: shipped, but hidden by later layers";
  return fmt::format("<h2>Size</h2>\n<p>{} of files{}.</p>\n{}{}", human_bytes(size.live_bytes), dead,
                     layers_figure(size.layers), gpus_figure(size.by_target));
}

}  // namespace

std::string to_html(const CheckReport& report) {
  if (report.source == kRecipeSource) return html_page(report.name, findings_html(report.findings));
  return html_page(report.name,
                   fmt::format("<p class=\"faint\">{} <code>{}</code></p>\n<p id=\"tally\"><b>{}</b></p>\n",
                               escaped(report.source), escaped(report.digest), tally_of(report.findings)) +
                       matrix_section(report) + test_section(report.tests) + "<h2>Findings</h2>\n" +
                       findings_html(report.findings) + size_section(report.size));
}

}  // namespace gfxstack::report
