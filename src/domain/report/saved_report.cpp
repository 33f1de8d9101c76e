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

gpu::Target read_target(const Value& value) {
  const std::optional<gpu::Target> target = gpu::Target::parse(value["target"].string());
  if (!target) throw FormatError("'" + value["target"].string() + "' is not a target");
  return *target;
}

GpuVerdict read_gpu(const Value& value) {
  GpuVerdict gpu;
  gpu.gpu = {read_target(value), value["product"].string()};
  gpu.code = named(value["verdict"], Support::covered, "verdict");
  for (const auto& [mode, verdict] : value["by_mode"].object())
    gpu.code_by_mode[mode] = named(verdict, Support::covered, "verdict");
  gpu.safe_override = value["safe_override"].string();
  return gpu;
}

MatrixRow read_row(const Value& value, const std::vector<GpuVerdict>& gpus) {
  MatrixRow row{value["name"].string(), value["version"].string(), value["counts"].flag(), amount(value["files"]),
                value["targets"].strings()};
  for (const GpuVerdict& gpu : gpus)
    row.by_gpu.push_back(named(value["by_target"][gpu.gpu.target.id()], Support::covered, "cell of the matrix"));
  return row;
}

Size read_size(const Value& value) {
  Size size{.live_bytes = amount(value["live_bytes"]), .dead_bytes = amount(value["dead_bytes"])};
  for (const auto& [target, bytes] : value["by_target"].object()) size.by_target[target] = amount(bytes);
  for (const Value& layer : value["layers"].array())
    size.layers.push_back({layer["digest"].string(), layer["step"].string(), amount(layer["live_bytes"]),
                           amount(layer["dead_bytes"]), layer["from_base"].flag()});
  for (const Value& dead : value["dead"].array())
    size.dead.push_back(
        {amount(dead["written_by"]), amount(dead["hidden_by"]), amount(dead["bytes"]), dead["folder"].string()});
  for (const auto& [key, list] : {std::pair("duplicates", &size.duplicates), {"leftovers", &size.leftovers}})
    for (const Value& waste : value[key].array())
      list->push_back({waste["kind"].string(), waste["paths"].strings(), amount(waste["bytes"])});
  return size;
}

TestResult read_test(const Value& value) {
  TestResult test;
  test.gpu.target = read_target(value);
  test.card = value["card"].string();
  test.command = value["command"].strings();
  test.outcome = named(value["result"], TestOutcome::passed, "result of a test");
  test.kernels_loaded = amount(value["kernels_loaded"]);
  test.kernels_failed = amount(value["kernels_failed"]);
  test.files_loaded = amount(value["files_loaded"]);
  test.files_failed = amount(value["files_failed"]);
  test.launches = amount(value["launches"]);
  test.peak_gpu_bytes = amount(value["peak_gpu_bytes"]);
  test.skipped_copy_bytes = amount(value["skipped_copy_bytes"]);
  if (!value["command_status"].is_null()) test.command_status = static_cast<int>(value["command_status"].integer());
  for (const Value& kernel : value["kernels"].array())
    test.kernels.push_back({kernel["name"].string(), amount(kernel["launches"])});
  for (const Value& error : value["hip_errors"].array())
    test.hip_errors.push_back(
        {error["call"].string(), error["error"].string(), error["path"].string(), amount(error["count"])});
  return test;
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
    report.packages.push_back({package["manager"].string(), package["name"].string(), package["version"].string(),
                               package["purl"].string(), package["targets"].strings(), package["serves"].strings()});
  for (const Value& row : document["matrix"].array()) report.matrix.push_back(read_row(row, report.gpus));
  for (const Value& binary : document["binaries"].array())
    report.binaries.push_back(
        {binary["path"].string(), amount(binary["bundles"]), binary["targets"].strings(), binary["package"].string()});
  for (const Value& test : document["test"]["gpus"].array()) report.tests.push_back(read_test(test));
  report.size = read_size(document["size"]);
  report.is_quick = document["scan"]["quick"].flag();
  return report;
}

// Returns what `read` makes of the JSON that `gfxstack COMMAND` wrote to the file.
template <class Read>
auto read_saved(const std::string& file, const std::string& command, Read read) {
  const std::string text = util::with_plain_encoding(util::read_file(file, kLargestReport), file);
  try {
    return read(util::parse_json(text));
  } catch (const FormatError& error) {
    throw util::Error(file + " is not a report of gfxstack " + command + ": " + error.what(),
                      "write one with `gfxstack " + command + " ... --format json --output FILE`");
  }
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

SavedReports read_report_file(const std::string& file) {
  return read_saved(file, "check", [](const Value& document) {
    SavedReports saved;
    if (document["images"].is_null()) saved.reports.push_back(read_report(document));
    for (const Value& image : document["images"].array()) saved.reports.push_back(read_report(image));
    for (const Value& image : document["unreadable"].array())
      saved.unreadable.push_back({image["name"].string(), image["error"].string()});
    if (saved.reports.empty() && saved.unreadable.empty()) throw FormatError("it lists no image");
    return saved;
  });
}

std::vector<Finding> read_lint_report_file(const std::string& file) {
  return read_saved(file, "lint", [](const Value& document) {
    if (document["schema"].integer() != 1) throw FormatError("its schema is not 1");
    if (!document["files"].is_array()) throw FormatError("it has no 'files'");
    std::vector<Finding> findings;
    for (const Value& finding : document["findings"].array()) findings.push_back(read_finding(finding));
    return findings;
  });
}

void narrow_to(const std::vector<gpu::Gpu>& gpus, CheckReport& report) {
  const std::vector<std::string> ids = gpu::target_ids(gpus);
  const auto is_other = [&](const std::string& id) { return std::ranges::count(ids, id) == 0; };
  for (std::size_t column = report.gpus.size(); column-- > 0;)
    if (is_other(report.gpus[column].gpu.target.id()))
      for (MatrixRow& row : report.matrix) row.by_gpu.erase(row.by_gpu.begin() + static_cast<std::ptrdiff_t>(column));
  std::erase_if(report.tests, [&](const TestResult& test) { return is_other(test.gpu.target.id()); });
  for (PackageRow& package : report.packages) std::erase_if(package.serves, is_other);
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
