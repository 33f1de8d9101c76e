#include "domain/report/saved_report.hpp"

#include <algorithm>

#include "base/util/encoding.hpp"
#include "base/util/file.hpp"
#include "base/util/text.hpp"

namespace gfxstack::report {
namespace {

using util::FormatError;
using util::Value;

constexpr std::uint64_t kLargestReport = std::uint64_t{256} << 20U;

template <class Enum>
Enum named(const Value& name, Enum last, const std::string& kind) {
  for (int i = 0; i <= static_cast<int>(last); ++i)
    if (name_of(static_cast<Enum>(i)) == name.string()) return static_cast<Enum>(i);
  throw FormatError("'" + name.string() + "' is not a " + kind);
}

std::uint64_t amount(const Value& value) {
  if (value.integer() < 0) throw FormatError("a size or a layer's number is negative");
  return static_cast<std::uint64_t>(value.integer());
}

GpuVerdict read_gpu(const Value& value) {
  const std::optional<gpu::Target> target = gpu::Target::parse(value["target"].string());
  if (!target) throw FormatError("'" + value["target"].string() + "' is not a target");
  return {.gpu = gpu::Gpu{*target, value["product"].string()},
          .code = named(value["verdict"], Support::covered, "verdict")};
}

Finding read_finding(const Value& value) {
  Finding finding{.rule = value["rule"].string(),
                  .severity = named(value["severity"], Severity::note, "severity"),
                  .message = value["message"].string(),
                  .help = value["help"].string(),
                  .paths = value["paths"].strings(),
                  .gpus = value["gpus"].strings(),
                  .package = value["package"].string(),
                  .subjects = value["subjects"].strings(),
                  .step = value["step"].string(),
                  .inherited = value["inherited"].flag()};
  if (value["subjects"].is_null()) finding.lacks_subjects = true;
  if (finding.rule.empty()) throw FormatError("a finding has no rule");
  if (!value["layer"].is_null()) finding.layer = amount(value["layer"]);
  if (value["ignored"].flag()) finding.ignored_because = value["ignore_reason"].string();
  return finding;
}

CheckReport read_report(const Value& document) {
  for (const char* key : {"schema", "artifact", "gpus", "findings", "packages", "size"})
    if (document[key].is_null()) throw FormatError("it has no '" + std::string(key) + "'");
  if (document["schema"].integer() != 1) throw FormatError("its schema is not 1");
  CheckReport report{.name = document["artifact"]["name"].string(),
                     .source = document["artifact"]["source"].string(),
                     .digest = document["artifact"]["digest"].string(),
                     .gpus_were_asked = document["gpus_asked"].flag()};
  for (const Value& gpu : document["gpus"].array()) report.gpus.push_back(read_gpu(gpu));
  for (const Value& finding : document["findings"].array()) report.findings.push_back(read_finding(finding));
  for (const Value& package : document["packages"].array())
    report.packages.push_back({package["manager"].string(), package["name"].string(), package["version"].string()});
  report.size.live_bytes = amount(document["size"]["live_bytes"]);
  report.size.dead_bytes = amount(document["size"]["dead_bytes"]);
  return report;
}

}  // namespace

bool is_saved_report(const std::string& name) {
  constexpr std::size_t kGlance = 256;
  if (std::error_code ignored; !std::filesystem::is_regular_file(name, ignored)) return false;
  if (name.ends_with(".json")) return true;
  std::string head(kGlance, '\0');
  head.resize(util::File::open(name).read_at(0, head));
  // A tar file starts with a member's name, which could start with a brace; NULs follow it.
  return head.find('\0') == std::string::npos && util::trim(util::with_plain_encoding(head, name)).starts_with('{');
}

CheckReport read_report_file(const std::string& file) {
  const std::string text = util::with_plain_encoding(util::read_file(file, kLargestReport), file);
  try {
    return read_report(util::parse_json(text));
  } catch (const FormatError& error) {
    throw util::Error(file + " is not a report of gfxstack check: " + error.what(),
                      "write one with `gfxstack check ARTIFACT --format json --output FILE`");
  }
}

void narrow_to(const std::vector<gpu::Gpu>& gpus, CheckReport& report) {
  const std::vector<std::string> ids = gpu::target_ids(gpus);
  const auto is_other = [&](const std::string& id) { return std::ranges::count(ids, id) == 0; };
  std::erase_if(report.gpus, [&](const GpuVerdict& gpu) { return is_other(gpu.gpu.target.id()); });
  if (!report.gpus_were_asked || report.gpus.size() != ids.size())
    throw util::Error("it was not made for " + util::join_words(ids, "and"),
                      "make it again with that --gpu, or name the artifact itself");
  std::erase_if(report.findings, [&](const Finding& finding) {
    return !finding.gpus.empty() && std::ranges::all_of(finding.gpus, is_other);
  });
  for (Finding& finding : report.findings) std::erase_if(finding.gpus, is_other);
}

}  // namespace gfxstack::report
