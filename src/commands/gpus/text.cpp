#include <fmt/format.h>

#include <map>

#include "base/util/cursor.hpp"
#include "base/util/lists.hpp"
#include "base/util/text.hpp"
#include "commands/gpus/report.hpp"
#include "domain/report/table.hpp"

namespace gfxstack::gpus {
namespace {

using Rows = std::vector<std::vector<report::Cell>>;

void add_row(Rows& rows, const std::vector<std::string>& texts) {
  const std::string_view colour = rows.empty() ? report::kBold : "";
  rows.emplace_back();
  for (const std::string& text : texts) rows.back().push_back({text.empty() ? "-" : text, colour});
}

std::string number(std::optional<unsigned> value) { return value ? std::to_string(*value) : ""; }

// Binary units, in which GPUs are sold.
std::string size(std::optional<std::uint64_t> bytes) {
  return bytes ? fmt::format("{:.1f} GiB", static_cast<double>(*bytes) / util::kGiB) : "";
}

std::string target_of(const host::Gpu& gpu) {
  const std::string& effective = gpu.effective_target.processor;
  return gpu.target.processor + (effective == gpu.target.processor ? "" : " as " + effective);
}

std::string gpu_table(const host::Host& host, const report::TextStyle& style) {
  Rows rows;
  add_row(rows, {"HIP", "node", "product", "target", "free", "total", "PCI", "render", "NUMA", "UUID"});
  for (const host::Gpu& gpu : host.gpus)
    add_row(rows, {number(gpu.hip_index), number(gpu.node), gpu.product, target_of(gpu), size(gpu.free_bytes),
                   size(gpu.total_bytes), gpu.pci_address + (gpu.partition ? "/" + number(gpu.partition) : ""),
                   number(gpu.render_minor), number(gpu.numa_node), gpu.uuid});
  return report::table_text(rows, style);
}

std::string listed_table(const std::string& source, const std::vector<host::SmiGpu>& gpus,
                         const report::TextStyle& style) {
  if (gpus.empty()) return "";
  Rows rows;
  add_row(rows, {source, "product", "target", "free", "total", "PCI", "UUID"});
  for (const host::SmiGpu& gpu : gpus)
    add_row(rows, {number(gpu.index), gpu.product, gpu.processor, size(gpu.free_bytes), size(gpu.vram_bytes),
                   gpu.pci_address, gpu.uuid});
  return report::table_text(rows, style);
}

std::string link_table(const host::Host& host, const std::vector<host::Link>& links, const report::TextStyle& style) {
  std::map<std::pair<unsigned, unsigned>, std::string> cells;
  for (const host::Link& link : links)
    cells.try_emplace({link.from, link.to},
                      fmt::format("{} {}{}", link.kind, number(link.weight), link.direct ? "" : "*"));
  std::vector<unsigned> nodes = host.cpu_nodes;
  for (const host::Gpu& gpu : host.gpus) nodes.push_back(gpu.node);

  Rows rows;
  std::vector<std::string> heading{"node"};
  for (const unsigned node : nodes) heading.push_back(number(node) + (util::has(host.cpu_nodes, node) ? " (CPU)" : ""));
  heading.emplace_back("nearest CPUs");
  add_row(rows, heading);
  for (const host::Gpu& gpu : host.gpus) {
    std::vector<std::string> row{number(gpu.node)};
    for (const unsigned node : nodes) row.push_back(cells[{gpu.node, node}]);
    row.push_back(gpu.cpu_list);
    add_row(rows, row);
  }
  return report::table_text(rows, style) +
         "Each number is the driver's weight for the link: lower is closer. * marks an indirect link.\n";
}

std::string remark_on_memory(const host::Gpu& gpu) {
  if (gpu.pool == host::Pool::carve_out) return "integrated, and limited to the firmware's carve-out";
  if (gpu.pool != host::Pool::system) return "";
  return "allocating from the system's RAM" +
         (gpu.carve_out_bytes ? ", not from the carve-out of " + size(gpu.carve_out_bytes) : "");
}

// One line for all the GPUs of which the same is said.
std::vector<std::string> remarks_on_gpus(const host::Host& host) {
  std::map<std::string, std::vector<std::string>> nodes;
  for (const host::Gpu& gpu : host.gpus) {
    if (gpu.hidden != host::Hidden::no && gpu.hidden != host::Hidden::runtime_fails)
      nodes["hidden: " + why_hidden(gpu)].push_back(number(gpu.node));
    if (const std::string remark = remark_on_memory(gpu); !remark.empty()) nodes[remark].push_back(number(gpu.node));
  }
  std::vector<std::string> lines;
  lines.reserve(nodes.size());
  for (const auto& [remark, list] : nodes)
    lines.push_back(fmt::format("{} {} {} {}", list.size() == 1 ? "Node" : "Nodes", util::join_words(list, "and"),
                                list.size() == 1 ? "is" : "are", remark));
  return lines;
}

std::vector<std::string> remarks(const GpusReport& report) {
  const host::Host& host = report.host;
  std::vector<std::string> lines = remarks_on_gpus(host);
  if (host.has_topology && host.gpus.empty()) lines.emplace_back("The amdgpu driver is loaded, but KFD lists no GPU");
  for (const host::Failure& failure : host.failures)
    lines.push_back((host.wsl ? "What HIP will see is not known: " : "HIP would not start: ") + failure.message);
  for (const host::Mask& mask : host.masks) {
    if (!mask.applied) lines.push_back(mask.variable + " is set, but HIP does not read it here");
    if (mask.stop != host::MaskStop::none && !host.gpus.empty()) lines.push_back(describe_stop(mask));
  }
  if (report.fallback && !report.fallback->gpus.empty())
    lines.push_back(report.fallback->tool + " ignores masks, has its own numbering, and shows only an APU's carve-out");
  for (const auto* answer : {&report.fallback, &report.nvidia})
    if (*answer && !(*answer)->error.empty()) lines.push_back((*answer)->tool + " failed: " + (*answer)->error);
  for (const std::string& disagreement : report.disagreements) lines.push_back("Cross-check: " + disagreement);
  if (!report.checked_against.empty() && report.disagreements.empty())
    lines.push_back("Cross-check: " + report.checked_against + " agrees");
  return lines;
}

}  // namespace

std::string to_text(const GpusReport& report, const report::TextStyle& style) {
  std::vector<std::string> parts;
  if (!report.host.gpus.empty()) parts.push_back(gpu_table(report.host, style));
  if (report.links && !report.host.gpus.empty()) parts.push_back(link_table(report.host, *report.links, style));
  parts.push_back(listed_table("DRM card", report.bare_cards, style));
  for (const auto* answer : {&report.fallback, &report.nvidia})
    if (*answer) parts.push_back(listed_table((*answer)->tool, (*answer)->gpus, style));
  parts.emplace_back();
  for (const std::string& line : remarks(report)) parts.back() += util::printable(line) + ".\n";
  std::erase(parts, "");
  return util::join(parts, "\n");
}

}  // namespace gfxstack::gpus
