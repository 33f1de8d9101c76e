#include "commands/slim/result.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>

#include "base/util/error.hpp"
#include "base/util/text.hpp"
#include "domain/report/table.hpp"

namespace gfxstack::slim {
namespace {

using util::human_bytes;
using util::Value;

constexpr std::size_t kSavingsShown = 15;
constexpr std::size_t kPathsShown = 3;

struct KindNames {
  std::string_view key;
  std::string_view words;
};

// In the order of Kind.
constexpr std::array<KindNames, 7> kKinds{{{"dead", "hidden by later layers"},
                                           {"kernel-data", "kernel data"},
                                           {"kpack", "kpack archives"},
                                           {"bitsandbytes", "unused builds"},
                                           {"bundles", "code in bundles"},
                                           {"device-wheel", "the whole device wheel"},
                                           {"build-files", "only for building"}}};

const KindNames& names_of(Kind kind) { return kKinds.at(static_cast<std::size_t>(kind)); }

std::string savings_text(const std::vector<Saving>& savings, const report::TextStyle& style) {
  if (savings.empty()) return "there is nothing to drop\n";
  std::vector<std::vector<report::Cell>> rows{
      {{"package", report::kBold}, {"kind", report::kBold}, {"files", report::kBold}, {"saved", report::kBold}}};
  Saving rest;
  for (const Saving& saving : savings) {
    if (rows.size() > kSavingsShown && !style.verbose) {
      rest.files += saving.files;
      rest.bytes += saving.bytes;
      continue;
    }
    rows.push_back({{saving.package.empty() ? "-" : saving.package},
                    {std::string(names_of(saving.kind).words)},
                    {std::to_string(saving.files)},
                    {human_bytes(saving.bytes)}});
  }
  if (rest.files > 0)
    rows.push_back({{"others"}, {"see --verbose"}, {std::to_string(rest.files)}, {human_bytes(rest.bytes)}});
  return report::table_text(rows, style);
}

std::string dropped_text(const std::vector<Dropped>& dropped) {
  std::string text = dropped.empty() ? "" : "\ndropped:\n";
  for (const Dropped& file : dropped)
    text += fmt::format("  {} ({})\n", util::printable(file.path), names_of(file.kind).words);
  return text;
}

std::string unchanged_text(const std::vector<Unchanged>& unchanged, const report::TextStyle& style) {
  std::map<std::string, std::vector<std::string>> by_reason;
  for (const Unchanged& file : unchanged) by_reason[file.reason].push_back(file.path);
  std::string text;
  for (const auto& [reason, paths] : by_reason) {
    text += fmt::format("\nunchanged, because {}:\n", util::printable(reason));
    const std::size_t shown = style.verbose ? paths.size() : std::min(paths.size(), kPathsShown);
    for (std::size_t i = 0; i < shown; ++i) text += "  " + util::printable(paths[i]) + "\n";
    if (shown < paths.size()) text += fmt::format("  and {} more\n", paths.size() - shown);
  }
  return text;
}

std::string change_text(std::string_view label, std::uint64_t before, std::uint64_t after, bool is_estimate) {
  if (before == 0 || after == 0) return "";
  return fmt::format("{}: {} to {}{} ({:.0f}%)\n", label, human_bytes(before), is_estimate ? "about " : "",
                     human_bytes(after), 100 * static_cast<double>(after) / static_cast<double>(before));
}

std::string outcome_text(const Result& result) {
  std::string text;
  for (const std::string& refusal : result.refusals) text += "refused: " + util::printable(refusal) + "\n";
  if (result.is_dry_run || !text.empty()) return text + "nothing was written\n";
  text = "wrote " + util::printable(result.output);
  if (!result.output_identity.empty())
    text += fmt::format(": {} kept, {} new\n  {}", util::count_of(result.layers_kept, "layer"), result.layers_written,
                        result.output_identity);
  return text + "\n";
}

Value value_of(const Sizes& sizes) {
  return Value::Object{{"unpacked_bytes", sizes.unpacked},
                       {"stored_bytes", sizes.stored == 0 ? Value() : Value(sizes.stored)}};
}

}  // namespace

Kind kind_named(std::string_view key) {
  const auto* found = std::ranges::find(kKinds, key, &KindNames::key);
  if (found == kKinds.end()) throw util::Error("'" + std::string(key) + "' is not a kind of file that can be dropped");
  return static_cast<Kind>(found - kKinds.begin());
}

std::string to_text(const Result& result, const report::TextStyle& style) {
  std::vector<std::string> gpus;
  gpus.reserve(result.gpus.size());
  for (const report::GpuVerdict& gpu : result.gpus) gpus.push_back(gpu.gpu.label());
  std::string text =
      style.paint(util::printable(result.name) + " for " + util::join_words(gpus, "and"), report::kBold) + "\n\n" +
      (result.savings.empty() && !result.refusals.empty() ? "" : savings_text(result.savings, style)) +
      (style.verbose ? dropped_text(result.dropped) : "") + unchanged_text(result.unchanged, style) + "\n";
  for (const std::string& warning : result.warnings) text += "warning: " + util::printable(warning) + "\n";
  return text + change_text("unpacked", result.before.unpacked, result.after.unpacked, result.is_dry_run) +
         change_text("to download", result.before.stored, result.after.stored, false) + outcome_text(result);
}

Value to_value(const Result& result) {
  Value gpus = Value::Array();
  Value savings = Value::Array();
  Value unchanged = Value::Array();
  for (const report::GpuVerdict& gpu : result.gpus)
    gpus.push(Value::Object{{"target", gpu.gpu.target.id()}, {"verdict", name_of(gpu.verdict())}});
  for (const Saving& saving : result.savings)
    savings.push(Value::Object{{"package", util::or_null(saving.package)},
                               {"kind", names_of(saving.kind).key},
                               {"files", saving.files},
                               {"bytes", saving.bytes}});
  Value dropped = Value::Array();
  for (const Dropped& file : result.dropped)
    dropped.push(Value::Object{{"path", file.path}, {"kind", names_of(file.kind).key}, {"bytes", file.bytes}});
  for (const Unchanged& file : result.unchanged)
    unchanged.push(Value::Object{{"path", file.path}, {"reason", file.reason}});
  const Value output = Value::Object{{"name", result.output},
                                     {"digest", util::or_null(result.output_digest)},
                                     {"id", util::or_null(result.output_id)},
                                     {"layers_kept", result.layers_kept},
                                     {"layers_written", result.layers_written}};
  return Value::Object{
      {"schema", 1},
      {"artifact",
       Value::Object{{"name", result.name}, {"source", result.source}, {"digest", util::or_null(result.digest)}}},
      {"gpus", gpus},
      {"mode", name_of(result.depth)},
      {"dry_run", result.is_dry_run},
      {"before", value_of(result.before)},
      {"after", value_of(result.after)},
      {"savings", savings},
      {"dropped", dropped},
      {"unchanged", unchanged},
      {"warnings", result.warnings},
      {"refusals", result.refusals},
      {"output", result.output.empty() ? Value() : output}};
}

}  // namespace gfxstack::slim
