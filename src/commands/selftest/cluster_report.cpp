#include "commands/selftest/cluster_report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/util/text.hpp"
#include "commands/selftest/host_list.hpp"
#include "domain/report/table.hpp"

namespace gfxstack::selftest {
namespace {

using util::Value;
using Rows = std::vector<std::vector<report::Cell>>;

constexpr std::array<std::string_view, 4> kStatusNames{"wrong", "silent", "slow", "passed"};
constexpr std::array<std::string_view, 4> kStatusColours{"1;31", "1;31", "1;33", "32"};

std::array<std::vector<std::string>, 4> by_status(const ClusterReport& report) {
  std::array<std::vector<std::string>, 4> nodes;
  for (const auto& [node, status] : report.nodes) nodes.at(static_cast<std::size_t>(status)).push_back(node);
  return nodes;
}

// "gpu0-to-gpu1/dma" is one of "between GPUs, dma".
std::string family_of(const std::string& copy) {
  const std::vector<std::string_view> parts = util::split(copy, "-/");
  if (parts.size() != 4) return copy;
  const std::string_view way = parts[0] == "host"     ? "host to GPU"
                               : parts[2] == "host"   ? "GPU to host"
                               : parts[0] == parts[2] ? "within a GPU"
                                                      : "between GPUs";
  return fmt::format("{}, {}", way, parts[3]);
}

Rows speed_rows(const Usual& usual, bool each_copy) {
  std::map<std::string, std::vector<double>> families;
  for (const auto& [copy, rate] : usual.bytes_per_second) families[each_copy ? copy : family_of(copy)].push_back(rate);
  Rows rows;
  for (const auto& [family, rates] : families) {
    const std::string least = rate_text(std::ranges::min(rates));
    const std::string most = rate_text(std::ranges::max(rates));
    rows.push_back({{"  " + family}, {least == most ? least : least + " to " + most}});
  }
  return rows;
}

}  // namespace

std::vector<report::Finding> ClusterReport::plain_findings() const {
  std::vector<report::Finding> plain;
  plain.reserve(findings.size());
  for (const NodeFinding& each : findings) plain.push_back(each.finding);
  return plain;
}

Value to_value(const ClusterReport& report) {
  Value summary;
  const auto grouped = by_status(report);
  for (std::size_t i = 0; i < grouped.size(); ++i) {
    summary.add(std::string(kStatusNames.at(i)),
                Value::Object{{"count", grouped.at(i).size()}, {"host_list", to_host_list(grouped.at(i))}});
  }
  Value nodes = Value::Array();
  for (const auto& [node, status] : report.nodes)
    nodes.push(Value::Object{{"name", node}, {"status", kStatusNames.at(static_cast<std::size_t>(status))}});
  Value findings = Value::Array();
  for (const NodeFinding& each : report.findings)
    findings.push(report::to_value(each.finding)).add("nodes", each.nodes);
  return Value::Object{{"schema", 1},
                       {"expects_nodes", report.expects_nodes},
                       {"summary", std::move(summary)},
                       {"nodes", std::move(nodes)},
                       {"setups", to_value(report.medians)},
                       {"findings", std::move(findings)}};
}

std::string to_text(const ClusterReport& report, const report::TextStyle& style) {
  Rows rows;
  const auto grouped = by_status(report);
  for (std::size_t i = 0; i < grouped.size(); ++i) {
    if (grouped.at(i).empty()) continue;
    rows.push_back({{std::string(kStatusNames.at(i)), kStatusColours.at(i)},
                    {util::count_of(grouped.at(i).size(), "node")},
                    {to_host_list(grouped.at(i))}});
  }
  std::string text = report::table_text(rows, style);
  if (!report.expects_nodes)
    text += "No list of nodes was given (--nodes), so a node with no result would go unnoticed.\n";
  for (const auto& [setup, usual] : report.medians) {
    text += fmt::format("\n{}{}\n", util::printable(setup.text()),
                        usual.nodes > 1 ? fmt::format(": the median of {} nodes that passed", usual.nodes) : "");
    text += report::table_text(speed_rows(usual, style.verbose), style);
  }
  return text + "\n" + report::to_text(report.plain_findings(), style);
}

std::string rate_text(double bytes_per_second) {
  return fmt::format("{:.{}f} GB/s", bytes_per_second / 1e9, bytes_per_second < 1e9 ? 3 : 1);
}

}  // namespace gfxstack::selftest
