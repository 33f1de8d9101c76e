#include "inputs/host/topology.hpp"

#include "base/util/text.hpp"
#include "inputs/host/kernel_text.hpp"
#include "inputs/host/known.hpp"

namespace gfxstack::host {
namespace {

constexpr std::uint32_t kAmd = 0x1002;
constexpr std::uint32_t kSrameccBit = 0x04000000;
constexpr unsigned kMostBanks = 8;

// Old kernels give no version; the run time then goes by the PCI id too.
std::string processor_of(const Properties& properties, const KnownDevice* device) {
  const std::uint32_t version = properties.word("gfx_target_version").value_or(0);
  const unsigned major = version / 10000;
  const unsigned minor = version / 100 % 100;
  const unsigned stepping = version % 100;
  if (major >= 6 && major <= 63 && minor <= 15 && stepping <= 15) return processor_name(major, minor, stepping);
  return device != nullptr ? std::string(device->processor) : "";
}

std::string pci_address_of(const Properties& properties) {
  const auto location = properties.word("location_id");
  if (!location || *location > 0xFFFF) return "";
  return to_hex(properties.word("domain").value_or(0), 4) + ":" + to_hex(*location >> 8U, 2) + ":" +
         to_hex(*location >> 3U & 0x1FU, 2) + "." + to_hex(*location & 7U, 1);
}

// Old kernels show the part that the CPU can see as a bank of its own.
std::optional<std::uint64_t> size_of_banks(const Sysroot& root, const std::string& folder, unsigned count) {
  std::uint64_t total = 0;
  for (unsigned i = 0; i < count && i < kMostBanks; ++i) {
    const Properties bank(root.read(folder + "/mem_banks/" + std::to_string(i) + "/properties").text);
    const auto heap = bank.word("heap_type");
    const auto size = bank.quantity("size_in_bytes");
    if (!heap || !size) return std::nullopt;
    if (*heap == 1 || *heap == 2) total += *size;
  }
  return total == 0 ? std::nullopt : std::optional(total);
}

void identify(const Properties& properties, Gpu& gpu) {
  if (const auto id = properties.word("device_id"); id && *id <= 0xFFFF) gpu.device_id = id;
  const KnownDevice* device = known_device(gpu.device_id.value_or(0));
  gpu.target.processor = processor_of(properties, device);
  const KnownProcessor* processor = known_processor(gpu.target.processor);
  gpu.integrated = processor != nullptr && processor->integrated;
  gpu.unified_memory = gpu.integrated || (device != nullptr && device->unified_memory);
  gpu.pre_vega = gpu.target.processor.size() == 6 && gpu.target.processor < "gfx9";
  if (const auto bits = properties.word("capability"); bits && processor != nullptr && processor->has_sramecc)
    gpu.target.sramecc = (*bits & kSrameccBit) != 0 ? gpu::Setting::on : gpu::Setting::off;

  if (const auto id = properties.id("unique_id")) gpu.uuid = *id == 0 ? "GPU-XX" : "GPU-" + to_hex(*id, 16);
  if (const auto hive = properties.id("hive_id"); hive && *hive != 0) gpu.hive_id = hive;
  const std::uint32_t simds = properties.word("simd_count").value_or(0);
  const std::uint32_t per_unit = properties.word("simd_per_cu").value_or(0);
  if (simds != 0 && per_unit != 0) gpu.compute_units = simds / per_unit;
  gpu.pci_address = pci_address_of(properties);
  gpu.render_minor = properties.word("drm_render_minor");
}

void read_node(const Sysroot& root, unsigned node, Host& host) {
  const std::string folder = node_folder(node);
  const FileText id_file = root.read(folder + "/gpu_id");
  FileText file = root.read(folder + "/properties");
  const Properties properties(std::move(file.text));
  const auto id = parse_index(util::trim(id_file.text));
  const auto simds = properties.word("simd_count");
  if (simds ? *simds == 0 : id == 0U) {
    host.cpu_nodes.push_back(node);
    return;
  }
  if (id_file.denied() || file.denied()) {
    host.gpus.push_back({.node = node, .hidden = Hidden::device_cgroup, .hidden_by = folder});
    return;
  }
  if (const auto vendor = properties.word("vendor_id"); vendor && *vendor != 0 && *vendor != kAmd) return;

  Gpu gpu{.node = node, .kfd_id = id};
  identify(properties, gpu);
  gpu.total_bytes = size_of_banks(root, folder, properties.word("mem_banks_count").value_or(1));
  if (!simds || !gpu.render_minor) {
    gpu.hidden = Hidden::unreadable;
    gpu.hidden_by = folder + "/properties";
  }
  host.gpus.push_back(std::move(gpu));
}

}  // namespace

std::string node_folder(unsigned node) { return std::string(kKfdFolder) + "/topology/nodes/" + std::to_string(node); }

void read_topology(const Sysroot& root, Host& host) {
  const auto nodes = root.numbered(std::string(kKfdFolder) + "/topology/nodes");
  host.has_topology = nodes && !nodes->empty();
  if (!nodes) return;
  for (const unsigned node : *nodes) read_node(root, node, host);
}

}  // namespace gfxstack::host
