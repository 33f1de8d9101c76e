// The files are those of kfd_topology.c and amdgpu's sysfs in Linux, as far as ROCr, rocm-smi and amd-smi read them.

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include "base/util/error.hpp"
#include "base/util/parallel.hpp"
#include "base/util/text.hpp"
#include "commands/test/card.hpp"
#include "inputs/host/overrides.hpp"

namespace gfxstack::test {
namespace {

using Properties = std::vector<std::pair<const char*, std::uint64_t>>;

constexpr std::string_view kTopology = "/sys/devices/virtual/kfd/kfd/topology";
constexpr std::uint64_t kPciDomain = 0xABC;
constexpr std::uint64_t kHostMemory = std::uint64_t{1} << 40U;
constexpr std::uint64_t kFirstSimdId = 0x8000'1000;
constexpr std::uint64_t kPcieLink = 2;
constexpr std::uint64_t kXgmiLink = 11;

class TreeWriter {
 public:
  TreeWriter(const Card& card, std::string root) : card_(card), facts_(card.facts), root_(std::move(root)) {}

  void write() const {
    put(std::string(kCardFile), {reinterpret_cast<const char*>(&facts_), sizeof facts_}, "");
    put("/sys/module/amdgpu/initstate", "live");
    put(fmt::format("{}/generation_id", kTopology), "1");
    put(fmt::format("{}/system_properties", kTopology),
        Properties{{"platform_oem", 0}, {"platform_id", 0}, {"platform_rev", 0}});
    util::make_folders(root_ + "/sys/devices/virtual/kfd/kfd/proc");
    link("/sys/class/kfd/kfd", "/sys/devices/virtual/kfd/kfd");
    device("/dev/kfd", kKfdSize);
    write_cpu();
    for (unsigned gpu = 0; gpu < facts_.count; ++gpu) {
      write_node(gpu);
      write_pci_device(gpu);
    }
  }

 private:
  void put(const std::string& path, std::string_view text, std::string_view end = "\n") const {
    util::make_folders(util::Path(root_ + path).parent_path());
    util::write_file(root_ + path, std::string(text).append(end));
  }

  void put(const std::string& path, const Properties& properties) const {
    std::string text;
    for (const auto& [name, value] : properties) text += fmt::format("{} {}\n", name, value);
    put(path, text, "");
  }

  void link(const util::Path& path, const util::Path& target) const {
    util::make_folders(root_ + path.parent_path().string());
    std::filesystem::create_directory_symlink(target.lexically_relative(path.parent_path()), root_ + path.string());
  }

  void device(const std::string& path, std::size_t minor) const {
    put(path, std::string(minor, '\0'), "");
    const std::array<timespec, 2> times{{{kDeviceTime, 0}, {kDeviceTime, 0}}};
    if (utimensat(AT_FDCWD, (root_ + path).c_str(), times.data(), 0) != 0)
      throw util::errno_error("cannot write " + root_ + path);
  }

  static std::string node(unsigned number) { return fmt::format("{}/nodes/{}", kTopology, number); }
  static std::uint64_t unique_id(unsigned gpu) { return 0x5100'0000'0000'0ABC + (std::uint64_t{gpu} << 52U); }

  // Instinct cards of one machine are linked to each other.
  bool has_hive() const { return facts_.count > 1 && util::contains(card_.name, "Instinct"); }

  void write_link(unsigned from, unsigned index, unsigned to) const {
    const bool is_xgmi = from != 0 && to != 0;
    put(fmt::format("{}/io_links/{}/properties", node(from), index),
        Properties{{"type", is_xgmi ? kXgmiLink : kPcieLink},
                   {"node_from", from},
                   {"node_to", to},
                   {"weight", is_xgmi ? 15 : 20},
                   {"min_bandwidth", 312},
                   {"max_bandwidth", is_xgmi ? 50'000 : 32'000},
                   {"flags", 1}});
  }

  // The host is given more memory than any test can use, so that only the GPU's runs out.
  void write_cpu() const {
    put(node(0) + "/gpu_id", "0");
    put(node(0) + "/name", "");
    put(node(0) + "/properties", Properties{{"cpu_cores_count", util::usable_cores()},
                                            {"simd_count", 0},
                                            {"mem_banks_count", 1},
                                            {"caches_count", 0},
                                            {"io_links_count", facts_.count},
                                            {"p2p_links_count", 0},
                                            {"cpu_core_id_base", 0},
                                            {"gfx_target_version", 0},
                                            {"vendor_id", 0},
                                            {"device_id", 0},
                                            {"location_id", 0},
                                            {"domain", 0},
                                            {"drm_render_minor", 0},
                                            {"hive_id", 0}});
    put(node(0) + "/mem_banks/0/properties",
        Properties{
            {"heap_type", 0}, {"size_in_bytes", kHostMemory}, {"flags", 0}, {"width", 64}, {"mem_clk_max", 3200}});
    for (unsigned gpu = 0; gpu < facts_.count; ++gpu) write_link(0, gpu, gpu + 1);
  }

  std::uint64_t target_version() const {
    std::uint64_t version = 0;
    const std::string dotted = host::override_for(card_.target.processor);
    for (const std::string_view part : util::split(dotted, "."))
      version = version * 100 + util::parse_unsigned(part).value_or(0);
    return version;
  }

  void write_node(unsigned gpu) const {
    // Watch points, doorbells of 64 bits and traps. It leaves out shared virtual memory, which the driver lacks.
    constexpr std::uint64_t kCapabilities = 0x2003'A280;
    constexpr std::uint64_t kSramEcc = 1U << 26U;
    const std::string folder = node(gpu + 1);
    const std::uint64_t simds = card_.wave_size == 64 ? 4 : 2;
    const std::uint64_t arrays = facts_.shader_engines * facts_.arrays_per_engine;
    put(folder + "/gpu_id", std::to_string(kFirstGpuId + gpu));
    put(folder + "/name", "ip discovery");
    put(folder + "/properties", Properties{{"cpu_cores_count", 0},
                                           {"simd_count", facts_.compute_units * simds},
                                           {"mem_banks_count", 1},
                                           {"caches_count", 2},
                                           {"io_links_count", has_hive() ? facts_.count : 1},
                                           {"p2p_links_count", 0},
                                           {"cpu_core_id_base", 0},
                                           {"simd_id_base", kFirstSimdId},
                                           {"max_waves_per_simd", card_.most_waves},
                                           {"lds_size_in_kb", card_.lds_kib},
                                           {"gds_size_in_kb", 0},
                                           {"num_gws", 64},
                                           {"wave_front_size", card_.wave_size},
                                           {"array_count", arrays},
                                           {"simd_arrays_per_engine", facts_.arrays_per_engine},
                                           {"cu_per_simd_array", (facts_.compute_units + arrays - 1) / arrays},
                                           {"simd_per_cu", simds},
                                           {"max_slots_scratch_cu", 32},
                                           {"gfx_target_version", target_version()},
                                           {"vendor_id", 0x1002},
                                           {"device_id", facts_.device_id},
                                           {"location_id", (gpu + 1) << 8U},
                                           {"domain", kPciDomain},
                                           {"drm_render_minor", kFirstRenderMinor + gpu},
                                           {"hive_id", has_hive() ? unique_id(0) : 0},
                                           {"num_sdma_engines", 2},
                                           {"num_sdma_xgmi_engines", 0},
                                           {"num_sdma_queues_per_engine", 8},
                                           {"num_cp_queues", 24},
                                           {"max_engine_clk_fcompute", 2100},
                                           {"local_mem_size", 0},
                                           {"fw_version", 2000},
                                           {"capability", kCapabilities | (card_.has_ecc ? kSramEcc : 0)},
                                           {"sdma_fw_version", 19},
                                           {"unique_id", unique_id(gpu)},
                                           {"num_xcc", card_.dies}});
    put(folder + "/mem_banks/0/properties",
        Properties{
            {"heap_type", 1}, {"size_in_bytes", facts_.memory}, {"flags", 0}, {"width", 384}, {"mem_clk_max", 1300}});
    for (const unsigned level : {1U, 2U})
      put(fmt::format("{}/caches/{}/properties", folder, level - 1), Properties{{"processor_id_low", kFirstSimdId},
                                                                                {"level", level},
                                                                                {"size", level == 1 ? 32 : 4096},
                                                                                {"cache_line_size", 128},
                                                                                {"type", 9}});
    unsigned links = 0;
    for (unsigned other = 0; other <= (has_hive() ? facts_.count : 0); ++other)
      if (other != gpu + 1) write_link(gpu + 1, links++, other);
  }

  void write_pci_device(unsigned gpu) const {
    const std::string bus = fmt::format("{:04x}:{:02x}", kPciDomain, gpu + 1);
    const std::string address = bus + ":00.0";
    const std::string folder = fmt::format("{}/{}", kPciRoot, address);
    const std::string memory = std::to_string(facts_.memory);
    const std::string id = fmt::format("{:#06x}", facts_.device_id);
    const std::vector<std::pair<std::string, std::string>> attributes{
        {"vendor", "0x1002"},
        {"device", id},
        {"subsystem_vendor", "0x1002"},
        {"subsystem_device", id},
        {"class", "0x038000"},
        {"revision", fmt::format("{:#04x}", facts_.revision)},
        {"product_name", card_.name},
        {"unique_id", fmt::format("{:016x}", unique_id(gpu))},
        {"uevent", fmt::format("DRIVER=amdgpu\nPCI_ID=1002:{:04X}\nPCI_SLOT_NAME={}", facts_.device_id, address)},
        {"numa_node", "0"},
        {"gpu_busy_percent", "0"},
        {"power/runtime_status", "active"},
        {"hwmon/hwmon0/name", "amdgpu"},
        {"mem_info_vram_total", memory},
        {"mem_info_vis_vram_total", memory},
        {"mem_info_gtt_total", memory},
        {"mem_info_gtt_used", "0"},
        // The driver answers for these two, with the help of the files beside them.
        {"mem_info_vram_used", "0"},
        {"mem_info_vram_used.gpu", std::to_string(gpu)},
        {"mem_info_vis_vram_used", "0"},
        {"mem_info_vis_vram_used.gpu", std::to_string(gpu)}};
    for (const auto& [name, text] : attributes) put(folder + "/" + name, text);
    link(folder + "/subsystem", "/sys/bus/pci");
    link(folder + "/driver", "/sys/bus/pci/drivers/amdgpu");
    link("/sys/bus/pci/devices/" + address, folder);
    link("/sys/bus/pci/drivers/amdgpu/" + address, folder);
    util::make_folders(fmt::format("{}{}/pci_bus/{}", root_, kPciRoot, bus));
    link("/sys/class/pci_bus/" + bus, fmt::format("{}/pci_bus/{}", kPciRoot, bus));
    for (const unsigned minor : {gpu, kFirstRenderMinor + gpu}) {
      const std::string name = fmt::format("{}{}", minor == gpu ? "card" : "renderD", minor);
      const std::string drm = folder + "/drm/" + name;
      put(drm + "/dev", fmt::format("226:{}", minor));
      put(drm + "/uevent", fmt::format("MAJOR=226\nMINOR={}\nDEVNAME=dri/{}", minor, name));
      link(drm + "/device", folder);
      link("/sys/class/drm/" + name, drm);
      link(fmt::format("/sys/dev/char/226:{}", minor), drm);
      device("/dev/dri/" + name, minor);
    }
  }

  const Card& card_;
  const CardFacts& facts_;
  std::string root_;
};

}  // namespace

void write_tree(const Card& card, const util::Path& folder) { TreeWriter(card, folder).write(); }

}  // namespace gfxstack::test
