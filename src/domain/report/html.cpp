#include "domain/report/html.hpp"

#include <fmt/core.h>

#include <array>

#include "base/util/text.hpp"
#include "base/util/version.hpp"
#include "domain/report/page_style.hpp"

namespace gfxstack::report {
namespace {

constexpr std::size_t kPathsInView = 3;

std::string_view meaning_of(Support support) {
  constexpr std::array<std::string_view, 9> kMeanings{
      "Code that the workload needs is not there for this GPU.",
      "The library's code is there, but the kernel files that it loads for this GPU are not.",
      "A file could not be read, or no GPU code was found. This is never a pass.",
      "The code is there, but an error stops the GPU stack from loading or using it.",
      "Some kernels or optional features have no code for this GPU.",
      "The library is not meant for this GPU, so nothing is expected of it.",
      "The kernels are compiled for the GPU when the program runs.",
      "The library works on this GPU, but has no tuning data for it.",
      "Nothing was found that stops it on this GPU."};
  return kMeanings.at(static_cast<std::size_t>(support));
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

}  // namespace

std::string escaped(std::string_view text) {
  std::string markup;
  for (const char c : util::printable(text))
    markup += c == '&' ? "&amp;" : c == '<' ? "&lt;" : c == '>' ? "&gt;" : std::string(1, c);
  return markup;
}

std::string support_cell(Support support, std::string_view words) {
  const std::string_view tone = support < Support::partial         ? "bad"
                                : support == Support::not_made_for ? "faint"
                                : support < Support::run_time      ? "weak"
                                                                   : "good";
  return fmt::format("<td class=\"{}\">{}</td>", tone, escaped(words));
}

std::string legend_of(const std::set<Support>& shown) {
  std::string html = "<dl id=\"legend\">\n";
  for (const Support support : shown) {
    // These three have one word as a verdict, and another in the row of a library.
    const bool has_two_words =
        support == Support::missing || support == Support::partial || support == Support::covered;
    html += fmt::format("<dt>{}{}</dt><dd>{}</dd>\n", has_two_words ? fmt::format("{}, ", name_of(support)) : "",
                        cell_text(support), meaning_of(support));
  }
  return html + "</dl>\n";
}

std::string findings_html(const std::vector<Finding>& findings) {
  std::string to_fix;
  std::string notes;
  std::string accepted;
  for (const Finding& finding : findings)
    (!finding.counts() ? accepted : finding.severity == Severity::note ? notes : to_fix) += finding_html(finding);
  return (to_fix.empty() ? "<p>Nothing to fix was found.</p>\n" : to_fix) +
         (notes.empty() ? "" : folded("Notes", notes)) +
         (accepted.empty() ? "" : folded("Ignored, or in the baseline", accepted));
}

std::string html_page(const std::string& title, const std::string& body_html) {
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
{2}<p class="faint">gfxstack {3} finds reasons why an artifact cannot run; it never says that one will.</p>
</body>
</html>
)",
      escaped(title), kPageStyle, body_html, util::program_version());
}

}  // namespace gfxstack::report
