#include <fmt/core.h>

#include <algorithm>

#include "base/util/text.hpp"
#include "base/util/version.hpp"
#include "domain/report/check_report.hpp"
#include "domain/report/page_style.hpp"

namespace gfxstack::report {
namespace {

using util::human_bytes;

constexpr std::size_t kPathsInView = 3;

// All text goes through this, and none of it into an attribute.
std::string escaped(std::string_view text) {
  std::string markup;
  for (const char c : util::printable(text))
    markup += c == '&' ? "&amp;" : c == '<' ? "&lt;" : c == '>' ? "&gt;" : std::string(1, c);
  return markup;
}

std::string cell(Support support, std::string_view words) {
  const std::string_view tone = support < Support::partial         ? "bad"
                                : support == Support::not_made_for ? "faint"
                                : support < Support::run_time      ? "weak"
                                                                   : "good";
  return fmt::format("<td class=\"{}\">{}</td>", tone, escaped(words));
}

std::string matrix_row(const MatrixRow& row, bool lists_targets) {
  std::string html = fmt::format("<tr><th scope=\"row\">{} <small>{}{}</small></th>", escaped(row.name),
                                 escaped(row.version), row.counts ? "" : " (does not count)");
  for (const Support support : row.by_gpu) html += cell(support, cell_text(support));
  if (lists_targets)
    html += "<td>" + (row.targets.empty() ? "no compiled code" : escaped(util::join(row.targets, " "))) + "</td>";
  return html + "</tr>\n";
}

std::string escaped_lines(const std::string& text) {
  std::string lines;
  for (const std::string_view line : util::split(text, "\n")) lines += escaped(line) + "\n";
  return lines;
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
    for (const GpuVerdict& gpu : report.gpus) html += cell(gpu.verdict(), name_of(gpu.verdict()));
    html += "</tr>\n";
  }
  for (const bool counts : {true, false})
    for (const MatrixRow& row : report.matrix)
      if (row.counts == counts) html += matrix_row(row, report.gpus.empty());
  return html + "</table></div>\n";
}

std::string folded(const std::string& summary, const std::string& html) {
  return fmt::format("<details><summary>{}</summary>\n{}</details>\n", summary, html);
}

std::string finding_html(const Finding& finding) {
  std::string html = fmt::format("<article class=\"{0}\"><h3>{0} <code>{1}</code></h3>\n<p>{2}</p>\n",
                                 name_of(finding.severity), escaped(finding.rule), escaped(finding.message));
  std::string paths;
  for (const std::string& path : finding.paths) paths += "<li><code>" + escaped(path) + "</code></li>";
  if (!paths.empty()) paths = "<ul>" + paths + "</ul>\n";
  html += finding.paths.size() > kPathsInView ? folded(util::count_of(finding.paths.size(), "path"), paths) : paths;
  if (finding.layer)
    html += fmt::format("<p class=\"faint\">layer {} <code>{}</code></p>\n", *finding.layer,
                        escaped(util::one_line(finding.step, kLongestStep)));
  for (const std::string_view line : util::split(finding.help, "\n"))
    html += "<p><b>help:</b> " + escaped(line) + "</p>\n";
  if (const std::string standing = standing_of(finding); !standing.empty())
    html += "<p class=\"faint\">" + escaped(standing) + "</p>\n";
  return html + "</article>\n";
}

std::string findings_section(const std::vector<Finding>& findings) {
  std::string to_fix;
  std::string notes;
  std::string accepted;
  for (const Finding& finding : findings)
    (!finding.counts() ? accepted : finding.severity == Severity::note ? notes : to_fix) += finding_html(finding);
  return "<h2>Findings</h2>\n" + (to_fix.empty() ? "<p>Nothing to fix was found.</p>\n" : to_fix) +
         (notes.empty() ? "" : folded("Notes", notes)) +
         (accepted.empty() ? "" : folded("Ignored, or in the baseline", accepted));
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
  return fmt::format(
      R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{0}: gfxstack check</title>
<style>{1}</style>
</head>
<body>
<h1>{0}</h1>
<p class="faint">{2} <code>{3}</code></p>
<p id="tally"><b>{4}</b></p>
{5}{6}{7}<p class="faint">gfxstack {8} finds reasons why an artifact cannot run; it never says that one will.</p>
</body>
</html>
)",
      escaped(report.name), kPageStyle, escaped(report.source), escaped(report.digest), tally_of(report.findings),
      matrix_section(report) +
          (report.tests.empty() ? "" : "<h2>Test</h2>\n<pre>" + escaped_lines(to_text(report.tests, {})) + "</pre>\n"),
      findings_section(report.findings), size_section(report.size), util::program_version());
}

}  // namespace gfxstack::report
