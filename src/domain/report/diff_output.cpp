#include <fmt/core.h>

#include <algorithm>

#include "base/util/text.hpp"
#include "domain/report/diff.hpp"
#include "domain/report/markdown.hpp"
#include "domain/report/table.hpp"

namespace gfxstack::report {
namespace {

using util::printable;
using util::Value;
using Rows = std::vector<std::vector<Cell>>;

constexpr std::size_t kChangesShown = 10;
constexpr std::string_view kRed = "31";
constexpr std::string_view kGreen = "32";

std::string_view change_of(const GpuChange& gpu) { return gpu.is_loss() ? "lost" : gpu.is_gain() ? "gained" : "same"; }

std::string_view change_of(const PackageChange& package) {
  return package.before.empty() ? "added" : package.after.empty() ? "removed" : "changed";
}

std::string section(std::string_view title, Rows rows, const TextStyle& style, std::size_t most = kChangesShown) {
  if (rows.empty()) return fmt::format("{}: no change\n", style.paint(title, kBold));
  const std::size_t left_out = style.verbose ? 0 : rows.size() - std::min(rows.size(), most);
  rows.resize(rows.size() - left_out);
  for (std::vector<Cell>& row : rows) row[0].text.insert(0, "  ");
  return fmt::format("{}:\n{}{}", style.paint(title, kBold), table_text(rows, style),
                     left_out == 0 ? "" : fmt::format("  and {} more (see --verbose)\n", left_out));
}

Rows gpu_rows(const Diff& diff, bool verbose) {
  Rows rows;
  const auto differs = [](const GpuChange& gpu) { return gpu.before != gpu.after; };
  const bool has_change = std::ranges::any_of(diff.gpus, differs);
  for (const GpuChange& gpu : diff.gpus)
    if (has_change || verbose)
      rows.push_back({{std::string(differs(gpu) && !gpu.is_loss() && !gpu.is_gain() ? "changed" : change_of(gpu)),
                       gpu.is_loss()   ? kRed
                       : gpu.is_gain() ? kGreen
                                       : ""},
                      {gpu.gpu.label()},
                      {fmt::format("{} -> {}", verdict_text(gpu.before), verdict_text(gpu.after))}});
  return rows;
}

std::string gpus_text(const Diff& diff, const TextStyle& style) {
  const Rows rows = gpu_rows(diff, style.verbose);
  if (!rows.empty() || !diff.after.gpus_were_asked) return section("GPUs", rows, style, rows.size());
  std::vector<std::string> judged;
  judged.reserve(diff.gpus.size());
  for (const GpuChange& gpu : diff.gpus) judged.push_back(gpu.gpu.target.id());
  return fmt::format("{}: no change for {}; others were not judged\n", style.paint("GPUs", kBold),
                     printable(util::join_words(judged, "and")));
}

Rows package_rows(const Diff& diff) {
  Rows rows;
  for (const std::string_view change : {"changed", "removed", "added"})
    for (const PackageChange& package : diff.packages)
      if (change_of(package) == change)
        rows.push_back({{std::string(change)},
                        {fmt::format("{} ({})", package.name, package.manager)},
                        {util::join(package.before, ", ") + (change == "changed" ? " -> " : "") +
                         util::join(package.after, ", ")}});
  return rows;
}

// The first cell of each row is one of our own words.
std::string markdown_section(const std::string& what, const std::string& values, const Rows& rows) {
  if (rows.empty()) return "No " + what + " changed.\n\n";
  MarkdownRows table{{"change", what, values}};
  for (const std::vector<Cell>& row : rows)
    table.push_back({row[0].text, code_span(row[1].text), code_span(row[2].text)});
  return markdown_table(table) + "\n";
}

// A lock has no files, and so no size and no findings.
bool is_of_locks(const Diff& diff) { return diff.after.source == kLockSource; }

std::string size_change(std::uint64_t before, std::uint64_t after) {
  if (before == after) return util::human_bytes(after) + ", no change";
  return fmt::format("{} -> {} ({}{})", util::human_bytes(before), util::human_bytes(after), after > before ? '+' : '-',
                     util::human_bytes(std::max(before, after) - std::min(before, after)));
}

std::string size_change_text(const Size& before, const Size& after, const TextStyle& style) {
  std::string text = style.paint("size", kBold) + ": " + size_change(before.live_bytes, after.live_bytes);
  if (before.dead_bytes > 0 || after.dead_bytes > 0)
    text += "; hidden by later layers: " + size_change(before.dead_bytes, after.dead_bytes);
  return text + "\n";
}

std::string fixed_text(const Diff& diff, const TextStyle& style) {
  Rows rows;
  for (const Finding& finding : diff.fixed_findings)
    if (finding.severity != Severity::note || style.verbose)
      rows.push_back({{fmt::format("{}[{}]: {}", name_of(finding.severity), finding.rule, finding.message)}});
  return rows.empty() ? "" : section("fixed", rows, style);
}

std::string heading(std::string_view side, const CheckReport& report) {
  return printable(fmt::format("{}: {} ({}{}{})", side, report.name, report.source, report.digest.empty() ? "" : ", ",
                               report.digest)) +
         "\n";
}

Value side_value(const CheckReport& report) {
  return Value::Object{{"name", report.name},
                       {"source", report.source},
                       {"digest", util::or_null(report.digest)},
                       {"live_bytes", report.size.live_bytes},
                       {"dead_bytes", report.size.dead_bytes}};
}

Value verdict_value(const std::optional<Support>& verdict) { return verdict ? Value(name_of(*verdict)) : Value(); }

std::string contents_text(const Diff& diff, const TextStyle& style) {
  return size_change_text(diff.before.size, diff.after.size, style) + fixed_text(diff, style) +
         style.paint("new findings", kBold) +
         (diff.new_findings.empty() ? ": none\n" : ":\n" + to_text(diff.new_findings, style));
}

}  // namespace

std::string to_text(const Diff& diff, Severity threshold, const TextStyle& style) {
  const Rows packages = package_rows(diff);
  return heading("old", diff.before) + heading("new", diff.after) + "\n" +
         (is_of_locks(diff)
              ? section("pins", packages, style, packages.size())
              : gpus_text(diff, style) + section("packages", packages, style) + contents_text(diff, style)) +
         "\n" +
         (diff.is_regression(threshold) ? style.paint("a regression", kRed) : style.paint("no regression", kGreen)) +
         "\n";
}

std::string to_markdown(const Diff& diff, Severity threshold, bool verbose) {
  const std::string title = fmt::format("### {} to {}: {}\n\n", code_span(diff.before.name), code_span(diff.after.name),
                                        diff.is_regression(threshold) ? "a regression" : "no regression");
  if (is_of_locks(diff)) return title + markdown_section("pin", "version", package_rows(diff));
  return title + markdown_section("GPU", "verdict", gpu_rows(diff, true)) +
         markdown_section("package", "version", package_rows(diff)) +
         code_block(contents_text(diff, {.verbose = verbose}));
}

Value to_value(const Diff& diff, Severity threshold) {
  Value document = Value::Object{{"schema", 1},
                                 {"regression", diff.is_regression(threshold)},
                                 {"old", side_value(diff.before)},
                                 {"new", side_value(diff.after)}};
  Value& gpus = document.add("gpus", Value::Array());
  for (const GpuChange& gpu : diff.gpus)
    gpus.push(Value::Object{{"target", gpu.gpu.target.id()},
                            {"change", change_of(gpu)},
                            {"old", verdict_value(gpu.before)},
                            {"new", verdict_value(gpu.after)}});
  Value& packages = document.add("packages", Value::Array());
  for (const PackageChange& package : diff.packages)
    packages.push(Value::Object{{"manager", package.manager},
                                {"name", package.name},
                                {"change", change_of(package)},
                                {"old", package.before},
                                {"new", package.after}});
  document.add("findings", to_value(diff.new_findings));
  document.add("fixed", to_value(diff.fixed_findings));
  return document;
}

}  // namespace gfxstack::report
