#include "domain/report/finding.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <tuple>

#include "base/util/error.hpp"
#include "base/util/text.hpp"
#include "domain/report/table.hpp"

namespace gfxstack::report {
namespace {

using util::printable;

constexpr std::size_t kFindingsShown = 5;
constexpr std::size_t kPathsShown = 3;

bool is_to_fix(const Finding& finding) { return finding.counts() && finding.severity != Severity::note; }

// Within a severity the rules take turns, so that twenty findings of one cannot hide another.
std::set<const Finding*> first_to_fix(const std::vector<Finding>& findings) {
  std::map<std::pair<Severity, std::string_view>, std::size_t> turns;
  std::vector<std::tuple<Severity, std::size_t, const Finding*>> ranked;
  for (const Finding& finding : findings)
    if (is_to_fix(finding)) ranked.emplace_back(finding.severity, turns[{finding.severity, finding.rule}]++, &finding);
  std::ranges::sort(ranked);
  std::set<const Finding*> first;
  for (std::size_t i = 0; i < std::min(ranked.size(), kFindingsShown); ++i) first.insert(std::get<2>(ranked[i]));
  return first;
}

std::string excerpt_of(const Place& place, const std::string& file, const TextStyle& style, std::string_view colour) {
  const auto shown = [](const std::string& text) { return printable(util::replace_all(text, "\t", " ")); };
  const std::string before = shown(place.before);
  const std::string marked = shown(place.marked);
  const std::string number = std::to_string(place.line);
  return fmt::format("  {}:{}:{}\n  {} | {}{}{}\n  {} | {}{}\n", printable(file), number, place.column, number, before,
                     marked, shown(place.after), std::string(number.size(), ' '), std::string(width_of(before), ' '),
                     style.paint(std::string(std::max<std::size_t>(width_of(marked), 1), '^'), colour));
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
  value.add("subjects", finding.subjects);
  value.add("layer", finding.layer);
  value.add("step", util::or_null(finding.step));
  value.add("ignored", finding.ignored_because.has_value());
  value.add("ignore_reason", finding.ignored_because);
  value.add("in_baseline", finding.in_baseline);
  value.add("inherited", finding.inherited);
  if (finding.place) {
    value.add("line", finding.place->line);
    value.add("column", finding.place->column);
    value.add("end_column", finding.place->end_column);
  }
  return value;
}

void sort_worst_first(std::vector<Finding>& findings) {
  std::ranges::stable_sort(findings, {},
                           [](const Finding& finding) { return std::pair(!finding.counts(), finding.severity); });
}

std::string standing_of(const Finding& finding) {
  if (finding.ignored_because) return "ignored: " + *finding.ignored_because;
  if (finding.in_baseline) return "in the baseline";
  return finding.inherited ? "inherited from the base image, so not an error here" : "";
}

std::string tally_of(const std::vector<Finding>& findings) {
  std::map<Severity, std::size_t> counted;
  std::size_t ignored = 0;
  std::size_t known = 0;
  for (const Finding& finding : findings)
    ++(finding.counts() ? counted[finding.severity] : finding.ignored_because ? ignored : known);
  std::string text =
      util::count_of(counted[Severity::error], "error") + ", " + util::count_of(counted[Severity::warning], "warning");
  if (counted[Severity::note] > 0) text += ", " + util::count_of(counted[Severity::note], "note");
  if (known > 0) text += fmt::format(", {} in the baseline", known);
  if (ignored > 0) text += fmt::format(", {} ignored", ignored);
  return text;
}

std::string to_text(const Finding& finding, const TextStyle& style) {
  constexpr std::array<std::string_view, 3> kColours{"1;31", "1;33", "1;36"};
  const std::string heading = fmt::format("{}[{}]", name_of(finding.severity), finding.rule);
  const std::string_view colour = kColours.at(static_cast<std::size_t>(finding.severity));
  std::string text = fmt::format("{}: {}\n", style.paint(heading, colour), printable(finding.message));

  std::vector<std::string> paths = finding.paths;
  if (finding.place) {
    text += excerpt_of(*finding.place, paths.at(0), style, colour);
    paths.clear();
  }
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
  if (const std::string standing = standing_of(finding); !standing.empty())
    text += fmt::format("  {}\n", printable(standing));
  return text;
}

std::string to_text(const std::vector<Finding>& findings, const TextStyle& style) {
  const std::set<const Finding*> first = first_to_fix(findings);
  std::string text;
  std::map<std::string, std::size_t> left_out;
  for (const Finding& finding : findings) {
    if (style.verbose || first.contains(&finding)) {
      text += to_text(finding, style) + "\n";
    } else if (is_to_fix(finding)) {
      ++left_out[finding.rule];
    }
  }
  std::vector<std::string> rest;
  rest.reserve(left_out.size());
  for (const auto& [rule, count] : left_out) rest.push_back(fmt::format("{} {}", count, printable(rule)));
  if (!rest.empty()) text += "not shown: " + util::join(rest, ", ") + "\n";
  return text + tally_of(findings) + (style.verbose || first.size() == findings.size() ? "\n" : " (see --verbose)\n");
}

bool fails(const std::vector<Finding>& findings, Severity threshold) {
  return std::ranges::any_of(findings,
                             [&](const Finding& finding) { return finding.counts() && finding.severity <= threshold; });
}

Severity severity_named(std::string_view name) {
  for (const Severity severity : {Severity::error, Severity::warning, Severity::note})
    if (name_of(severity) == name) return severity;
  throw util::Error(fmt::format("'{}' is not a severity", name), "write error, warning or note");
}

util::Value to_value(const std::vector<Finding>& findings) {
  util::Value list = util::Value::Array();
  for (const Finding& finding : findings) list.push(to_value(finding));
  return list;
}

}  // namespace gfxstack::report
