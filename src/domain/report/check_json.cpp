#include <array>

#include "domain/report/check_report.hpp"

namespace gfxstack::report {
namespace {

using util::or_null;
using util::Value;

template <class Item, class Convert>
Value list_of(const std::vector<Item>& items, Convert convert) {
  Value list = Value::Array();
  for (const Item& item : items) list.push(convert(item));
  return list;
}

Value gpu_value(const GpuVerdict& gpu) {
  Value modes = Value::Object();
  for (const auto& [mode, code] : gpu.code_by_mode) modes.add(mode, name_of(gpu.verdict_with(code)));
  return Value::Object{{"target", gpu.gpu.target.id()},
                       {"product", or_null(gpu.gpu.product)},
                       {"verdict", name_of(gpu.verdict())},
                       {"by_mode", modes},
                       {"safe_override", or_null(gpu.safe_override)}};
}

Value row_value(const MatrixRow& row, const std::vector<GpuVerdict>& gpus) {
  Value by_target = Value::Object();
  for (std::size_t i = 0; i < gpus.size(); ++i) by_target.add(gpus[i].gpu.target.id(), name_of(row.by_gpu[i]));
  return Value::Object{{"name", row.name},   {"version", or_null(row.version)}, {"counts", row.counts},
                       {"files", row.files}, {"targets", row.targets},          {"by_target", by_target}};
}

Value binary_value(const BinaryRow& binary) {
  return Value::Object{{"path", binary.path},
                       {"bundles", binary.bundles},
                       {"targets", binary.targets},
                       {"package", or_null(binary.package)}};
}

Value package_value(const PackageRow& package) {
  return Value::Object{{"manager", package.manager},          {"name", package.name},
                       {"version", or_null(package.version)}, {"purl", or_null(package.purl)},
                       {"targets", package.targets},          {"serves", package.serves}};
}

Value size_value(const Size& size) {
  Value by_target = Value::Object();
  for (const auto& [target, bytes] : size.by_target) by_target.add(target, bytes);
  const auto layer_value = [](const LayerSize& layer) -> Value {
    return Value::Object{{"digest", or_null(layer.digest)},
                         {"step", or_null(layer.step)},
                         {"live_bytes", layer.live_bytes},
                         {"dead_bytes", layer.dead_bytes},
                         {"from_base", layer.from_base}};
  };
  const auto dead_value = [](const DeadBytes& dead) -> Value {
    return Value::Object{
        {"written_by", dead.written_by}, {"hidden_by", dead.hidden_by}, {"bytes", dead.bytes}, {"folder", dead.folder}};
  };
  const auto waste_value = [](const Waste& waste) -> Value {
    return Value::Object{{"kind", waste.kind}, {"paths", waste.paths}, {"bytes", waste.bytes}};
  };
  return Value::Object{{"live_bytes", size.live_bytes},
                       {"dead_bytes", size.dead_bytes},
                       {"by_target", by_target},
                       {"layers", list_of(size.layers, layer_value)},
                       {"dead", list_of(size.dead, dead_value)},
                       {"duplicates", list_of(size.duplicates, waste_value)},
                       {"leftovers", list_of(size.leftovers, waste_value)}};
}

}  // namespace

std::string_view name_of(Support support) {
  constexpr std::array<std::string_view, 9> kNames{"missing",      "no-kernel-data", "unknown", "broken", "partial",
                                                   "not-made-for", "run-time",       "untuned", "covered"};
  return kNames.at(static_cast<std::size_t>(support));
}

Value to_value(const CheckReport& report) {
  Value document;
  document.add("schema", 1);
  document.add("artifact",
               Value::Object{{"name", report.name}, {"source", report.source}, {"digest", or_null(report.digest)}});
  document.add("gpus_asked", report.gpus_were_asked);
  document.add("gpus", list_of(report.gpus, gpu_value));
  document.add("matrix", list_of(report.matrix, [&](const MatrixRow& row) { return row_value(row, report.gpus); }));
  document.add("findings", to_value(report.findings));
  document.add("binaries", list_of(report.binaries, binary_value));
  document.add("packages", list_of(report.packages, package_value));
  document.add("size", size_value(report.size));
  document.add("scan", Value::Object{{"layers_read", report.layers_read},
                                     {"layers_cached", report.layers_cached},
                                     {"files_read_twice", report.files_read_twice},
                                     {"quick", report.is_quick}});
  if (!report.tests.empty())
    document.add("test", Value::Object{{"notice", kNotExecutedNotice}, {"gpus", to_value(report.tests)}});
  return document;
}

}  // namespace gfxstack::report
