#include <fmt/core.h>

#include "base/util/cursor.hpp"
#include "base/util/lists.hpp"
#include "base/util/text.hpp"
#include "commands/fit/machine.hpp"
#include "domain/catalogue/gpu_memory.hpp"

namespace gfxstack::fit {
namespace {

constexpr std::size_t kMostSuggested = 64;

gpu::Gpu one_gpu(const std::string& name, const gpu::Table& table) {
  const std::vector<gpu::Gpu> gpus = table.resolve({name});
  if (gpus.size() > 1)
    throw util::Error(name + " is a family, whose memory differs", "name a product, such as 7900xtx");
  return gpus.front();
}

// A target stands for the first of its products whose memory is known.
void assume_product(gpu::Gpu& gpu, const gpu::Table& table, const data::DataFiles& data, Machine& machine) {
  for (const std::string& product : table.find(gpu.target.processor)->products) {
    if (!catalogue::memory_of(product, data).gib) continue;
    machine.notes.push_back(
        fmt::format("{} is taken to be the {}; name another product, or give --memory", gpu.target.processor, product));
    gpu.product = product;
    return;
  }
}

std::vector<Device> devices_of(const gpu::Gpu& gpu, std::optional<std::uint64_t> memory, const data::DataFiles& data,
                               Machine& machine) {
  const catalogue::ProductMemory known = catalogue::memory_of(gpu.product, data);
  if (!memory && !known.gib)
    throw util::Error("the memory of " + gpu.label() + " is not known",
                      "give what the GPU may use, as in --memory 16G");
  if (known.shares_ram && !memory)
    machine.notes.push_back(
        fmt::format("{} is taken to have {} GiB, a quarter of which is left to the host; --memory "
                    "gives another pool",
                    gpu.product, *known.gib));
  if (!memory && known.smaller_gib)
    machine.notes.push_back(fmt::format("{0} is also sold with {1} GiB; for that one, give --memory {1}G", gpu.product,
                                        *known.smaller_gib));
  const std::int64_t parts = known.devices;
  if (parts > 1) machine.notes.push_back(fmt::format("each {} is {} GPUs to HIP", gpu.product, parts));
  const double bytes = (memory ? static_cast<double>(*memory) : known.usable_bytes()) / static_cast<double>(parts);
  std::vector<Device> devices(static_cast<std::size_t>(parts), {gpu, std::nullopt, bytes, known.shares_ram, bytes});
  return devices;
}

Selection repeated(const std::vector<Device>& devices, std::size_t count) {
  Selection selection{.count = count};
  for (std::size_t i = 0; i < count; ++i) util::append(selection.devices, devices);
  return selection;
}

std::vector<Selection> each_kind(const std::vector<Device>& devices, std::size_t count) {
  std::vector<std::string> labels;
  for (const Device& device : devices) util::add_once(labels, device.gpu.label());
  std::vector<Selection> kinds;
  if (labels.size() == 1) return kinds;
  for (const std::string& label : labels) {
    std::vector<Device> alike = devices;
    std::erase_if(alike, [&](const Device& device) { return device.gpu.label() != label; });
    kinds.push_back(repeated(alike, count));
  }
  return kinds;
}

}  // namespace

Machine named_machine(const NamedGpus& named, const data::DataFiles& data, const Objection& objection) {
  const gpu::Table table(data);
  table.resolve(named.lists);
  Machine machine;
  std::vector<Device> devices;
  const std::string names = util::join(named.lists, ",");
  for (const std::string_view name : util::split(names, ",;")) {
    if (util::trim(name).empty()) continue;
    gpu::Gpu gpu = one_gpu(std::string(name), table);
    if (const std::string reason = objection(gpu.target); !reason.empty()) {
      machine.notes.push_back(fmt::format("{} is left out: {}", gpu.label(), reason));
      continue;
    }
    if (gpu.product.empty() && !named.memory) assume_product(gpu, table, data, machine);
    util::append(devices, devices_of(gpu, named.memory, data, machine));
  }
  if (devices.empty()) throw util::Error("no GPU remains: " + util::join(machine.notes, "; "));
  machine.allowed.push_back(repeated(devices, named.count));
  machine.kinds = each_kind(devices, named.count);
  for (std::size_t count = named.count + 1; count <= kMostSuggested; ++count)
    machine.larger.push_back(repeated(devices, count));
  return machine;
}

}  // namespace gfxstack::fit
