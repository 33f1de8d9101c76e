#include "domain/report/sarif.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/codec/digest.hpp"
#include "base/util/text.hpp"
#include "base/util/version.hpp"

namespace gfxstack::report {
namespace {

using util::Value;

constexpr std::size_t kMostLocations = 100;

// Always relative: code scanning takes an absolute URI for a file of the checkout, and a colon for a scheme.
std::string uri_of(std::string_view path) {
  constexpr std::string_view kPlain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._~/";
  std::vector<std::string_view> parts = util::split(path, "/");
  std::erase_if(parts, [](std::string_view part) { return part == "." || part == ".."; });
  std::string uri;
  for (const char c : util::join(parts, "/"))
    uri += kPlain.find(c) != std::string_view::npos ? std::string(1, c)
                                                    : fmt::format("%{:02X}", static_cast<unsigned char>(c));
  return uri.empty() ? "." : uri;
}

// In a message, braces are placeholders and [text](target) is a link.
Value message_of(std::string_view plain) {
  std::string text = util::replace_all(util::replace_all(plain, "{", "{{"), "}", "}}");
  if (util::contains(text, "]("))
    text = util::replace_all(util::replace_all(util::replace_all(text, "\\", "\\\\"), "[", "\\["), "]", "\\]");
  return Value::Object{{"text", text}};
}

Value location_of(std::string_view path, const std::optional<Place>& place = std::nullopt) {
  // A binary has no lines, but code scanning wants a region.
  Value region = Value::Object{{"startLine", place ? place->line : 1}};
  if (place) {
    region.add("startColumn", place->column);
    region.add("endColumn", place->end_column);
  }
  const Value physical = Value::Object{{"artifactLocation", Value::Object{{"uri", uri_of(path)}}}, {"region", region}};
  return Value::Object{{"physicalLocation", physical}};
}

Value rule_value(const ManualEntry& entry) {
  return Value::Object{{"id", entry.id},
                       {"shortDescription", message_of(entry.summary)},
                       {"fullDescription", message_of(entry.why)},
                       {"help", message_of(entry.remedy)}};
}

// Leaves out the message, whose counts and versions change while the fault stays.
std::string fingerprint_of(const Finding& finding) {
  constexpr std::size_t kDigits = 16;
  const std::string place = !finding.package.empty() ? finding.package : finding.paths.empty() ? "" : finding.paths[0];
  const std::string digest =
      codec::digest_of(finding.rule + '\0' + place + '\0' + util::join(finding.gpus, ",") +
                       (finding.place ? finding.place->marked : "") + util::join(finding.subjects, ","));
  return digest.substr(digest.size() - kDigits);
}

Value result_of(const Finding& finding, const SarifRun& run) {
  std::string text = util::printable(finding.message);
  for (const std::string_view line : util::split(finding.help, "\n")) text += "\nhelp: " + util::printable(line);
  Value result = Value::Object{{"ruleId", finding.rule}, {"level", name_of(finding.severity)}};
  result.add("message", message_of(text));
  result.add("locations", Value::Array())
      .push(location_of(finding.paths.empty() ? run.subject : finding.paths[0], finding.place));
  if (finding.paths.size() > 1) {
    Value& related = result.add("relatedLocations", Value::Array());
    for (std::size_t i = 1; i < std::min(finding.paths.size(), kMostLocations); ++i)
      related.push(location_of(finding.paths[i])).add("id", i);
  }
  // SARIF wants these on all results or on none.
  Value& suppressions = result.add("suppressions", Value::Array());
  if (finding.ignored_because)
    suppressions.push(
        Value::Object{{"kind", "external"}, {"status", "accepted"}, {"justification", *finding.ignored_because}});
  if (run.has_baseline) result.add("baselineState", finding.in_baseline ? "unchanged" : "new");
  result.add("properties", Value::Object{{"gpus", finding.gpus},
                                         {"package", util::or_null(finding.package)},
                                         {"layer", finding.layer},
                                         {"step", util::or_null(finding.step)}});
  return result;
}

}  // namespace

Value to_sarif(const std::vector<Finding>& findings, const Manual& manual, const SarifRun& run) {
  Value driver = Value::Object{{"name", "gfxstack"}, {"version", util::program_version()}};
  Value& rules = driver.add("rules", Value::Array());
  for (const ManualEntry& entry : manual) rules.push(rule_value(entry));

  Value results = Value::Array();
  std::map<std::string, std::size_t> occurrences;
  for (const Finding& finding : findings) {
    Value& result = results.push(result_of(finding, run));
    result.add("ruleIndex", std::ranges::find(manual, finding.rule, &ManualEntry::id) - manual.begin());
    // The one key by which GitHub follows an alert. It cannot work it out for files that are not in the checkout.
    const std::string fingerprint = fingerprint_of(finding);
    const std::string numbered = fmt::format("{}:{}", fingerprint, ++occurrences[fingerprint]);
    result.add("partialFingerprints", Value::Object{{"primaryLocationLineHash", numbered}});
  }

  Value properties = Value::Object{{"subject", run.subject}};
  if (!run.notice.empty()) properties.add("notice", run.notice);
  Value log = Value::Object{
      {"$schema", "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"},
      {"version", "2.1.0"}};
  log.add("runs", Value::Array())
      .push(Value::Object{{"tool", Value::Object{{"driver", driver}}},
                          {"results", results},
                          {"columnKind", "unicodeCodePoints"},
                          {"properties", properties}});
  return log;
}

}  // namespace gfxstack::report
