#include "report/finding.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "util/text.hpp"

namespace gfxstack::report {
namespace {

using util::printable;

constexpr std::size_t kPathsShown = 3;
constexpr std::size_t kLongestStep = 160;

std::string finding_text(const Finding& finding, const TextStyle& style) {
  constexpr std::array<std::string_view, 3> kColours{"1;31", "1;33", "1;36"};
  const std::string heading = fmt::format("{}[{}]", name_of(finding.severity), finding.rule);
  std::string text =
      fmt::format("{}: {}\n", style.paint(heading, kColours.at(static_cast<std::size_t>(finding.severity))),
                  printable(finding.message));

  std::vector<std::string> paths = finding.paths;
  std::erase_if(paths, [&](const std::string& path) {
    return finding.paths.size() <= 2 && util::contains(finding.message, path);
  });
  const std::size_t shown = style.verbose ? paths.size() : std::min(paths.size(), kPathsShown);
  for (std::size_t i = 0; i < shown; ++i) text += fmt::format("  {}\n", printable(paths[i]));
  if (shown < paths.size()) text += fmt::format("  and {} more\n", paths.size() - shown);

  if (finding.layer) {
    const std::string step = util::one_line(finding.step, style.verbose ? std::string::npos : kLongestStep);
    text += fmt::format("  layer {}{}{}\n", *finding.layer, step.empty() ? "" : ": ", printable(step));
  }
  for (const std::string_view line : util::split(finding.help, "\n"))
    text += fmt::format("  help: {}\n", printable(line));
  return text;
}

}  // namespace

std::string_view name_of(Severity severity) {
  constexpr std::array<std::string_view, 3> kNames{"error", "warning", "note"};
  return kNames.at(static_cast<std::size_t>(severity));
}

std::string TextStyle::paint(std::string_view text, std::string_view code) const {
  return colour && !code.empty() ? fmt::format("\033[{}m{}\033[0m", code, text) : std::string(text);
}

util::Value to_value(const Finding& finding) {
  util::Value value;
  value.add("rule", finding.rule);
  value.add("severity", name_of(finding.severity));
  value.add("message", finding.message);
  value.add("help", finding.help);
  value.add("paths", finding.paths);
  value.add("gpus", finding.gpus);
  value.add("package", util::or_null(finding.package));
  value.add("layer", finding.layer);
  value.add("step", util::or_null(finding.step));
  return value;
}

std::string to_text(const std::vector<Finding>& findings, const TextStyle& style) {
  std::string text;
  for (const Finding& finding : findings)
    if (finding.severity != Severity::note || style.verbose) text += finding_text(finding, style) + "\n";
  const auto count = [&](Severity severity) {
    return static_cast<std::size_t>(std::ranges::count(findings, severity, &Finding::severity));
  };
  text += util::count_of(count(Severity::error), "error") + ", " + util::count_of(count(Severity::warning), "warning");
  if (count(Severity::note) > 0)
    text += ", " + util::count_of(count(Severity::note), "note") + (style.verbose ? "" : " (see --verbose)");
  return text + "\n";
}

bool fails(const std::vector<Finding>& findings, Severity threshold) {
  return std::ranges::any_of(findings, [&](const Finding& finding) { return finding.severity <= threshold; });
}

}  // namespace gfxstack::report
