#include "inputs/host/card.hpp"

#include <algorithm>

#include "base/util/text.hpp"
#include "inputs/host/kernel_text.hpp"
#include "inputs/host/known.hpp"

namespace gfxstack::host {
namespace {

using Size = std::optional<std::uint64_t>;

bool can_be_split(const Gpu& gpu) {
  const std::string& name = gpu.target.processor;
  return !gpu.pci_address.empty() &&
         (name.starts_with("gfx94") || name.starts_with("gfx95") || name.starts_with("gfx125"));
}

std::string_view slot_of(const Gpu& gpu) {
  return std::string_view(gpu.pci_address).substr(0, gpu.pci_address.find('.'));
}

// KFD puts a partition's number where the PCI function belongs. A virtual function also has one, but has attributes of
// its own. Under a device cgroup the other partitions cannot be seen, so siblings alone do not decide.
bool is_partition(const Sysroot& root, const Gpu& gpu, const std::vector<Gpu>& all) {
  const std::string folder = card_folder(gpu);
  const std::string mode = root.line(folder + "current_compute_partition");
  if (mode == "SPX") return false;
  if (mode.size() == 3 && mode.ends_with("PX")) return true;
  if (!gpu.pci_address.ends_with(".0")) return !root.number(folder + "mem_info_vram_total");
  return std::ranges::any_of(all, [&](const Gpu& other) {
    return slot_of(other) == slot_of(gpu) && other.pci_address != gpu.pci_address &&
           !root.number(card_folder(other) + "mem_info_vram_total");
  });
}

std::uint64_t distance(std::uint64_t a, std::uint64_t b) { return a > b ? a - b : b - a; }

// Kernels differ in which pool they give an integrated GPU, and the bank's size tells which this one chose.
Pool pool_of_integrated(std::uint64_t bank, std::uint64_t carve_out, Size gtt) {
  const std::uint64_t gap = distance(bank, carve_out);
  return gap <= carve_out / 16 && (!gtt || gap <= distance(bank, *gtt)) ? Pool::carve_out : Pool::system;
}

void read_pool(const Sysroot& root, const std::string& folder, Gpu& gpu) {
  // An integrated GPU that is newer than our table shows itself by a bank larger than its VRAM.
  const bool may_be_integrated = gpu.integrated || known_processor(gpu.target.processor) == nullptr;
  const Size vram = may_be_integrated ? root.number(folder + "mem_info_vram_total") : std::nullopt;
  if (vram && gpu.total_bytes > *vram + *vram / 16) gpu.integrated = gpu.unified_memory = true;
  if (!gpu.unified_memory) {
    gpu.pool = Pool::vram;
    return;
  }
  gpu.gtt_bytes = root.number(folder + "mem_info_gtt_total");
  gpu.carve_out_bytes = vram;
  if (!gpu.integrated)
    gpu.pool = Pool::system;
  else if (vram && gpu.total_bytes)
    gpu.pool = pool_of_integrated(*gpu.total_bytes, *vram, gpu.gtt_bytes);
}

class ProductNames {
 public:
  explicit ProductNames(const Sysroot& root) : root_(root) {}

  std::string find(const Gpu& gpu, const std::string& folder) {
    if (std::string name = root_.line(folder + "product_name"); !name.empty()) return name;
    if (!gpu.device_id) return "";
    const KnownDevice* device = known_device(*gpu.device_id);
    if (device != nullptr && !device->product.empty()) return std::string(device->product);
    // Radeons share PCI ids, and differ in the revision.
    const auto revision = parse_hex(root_.line(folder + "revision"));
    if (!revision || *revision > 0xFF) return "";
    if (!ids_) ids_ = root_.read("/opt/amdgpu/share/libdrm/amdgpu.ids").text + root_.read(kSystemIds).text;
    return libdrm_product(*ids_, *gpu.device_id, static_cast<unsigned>(*revision));
  }

 private:
  static constexpr const char* kSystemIds = "/usr/share/libdrm/amdgpu.ids";

  const Sysroot& root_;
  std::optional<std::string> ids_;
};

}  // namespace

std::string card_folder(const Gpu& gpu) {
  if (gpu.partition.value_or(0) != 0) return "/sys/bus/pci/devices/" + gpu.pci_address + "/";
  return "/sys/class/drm/renderD" + std::to_string(gpu.render_minor.value_or(0)) + "/device/";
}

void read_cards(const Sysroot& root, std::vector<Gpu>& gpus) {
  std::vector<Gpu*> partitions;
  for (Gpu& gpu : gpus)
    if (can_be_split(gpu) && is_partition(root, gpu, gpus)) partitions.push_back(&gpu);
  for (Gpu* gpu : partitions) {
    gpu->partition = static_cast<unsigned>(gpu->pci_address.back() - '0');
    gpu->pci_address.back() = '0';
  }

  ProductNames names(root);
  for (Gpu& gpu : gpus) {
    if (gpu.hidden != Hidden::no) continue;
    const std::string folder = card_folder(gpu);
    gpu.product = names.find(gpu, folder);
    gpu.numa_node = parse_index(root.line(folder + "numa_node"));
    if (std::string cpus = root.line(folder + "local_cpulist"); !parse_cpu_list(cpus).empty())
      gpu.cpu_list = std::move(cpus);
    read_pool(root, folder, gpu);
  }
}

}  // namespace gfxstack::host
