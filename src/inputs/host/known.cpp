#include "inputs/host/known.hpp"

#include <array>

#include "base/util/lists.hpp"
#include "base/util/text.hpp"
#include "inputs/host/kernel_text.hpp"

namespace gfxstack::host {
namespace {

#include "host_tables.inc"

}  // namespace

const KnownProcessor* known_processor(std::string_view name) { return util::find_named(kProcessors, name); }

const KnownDevice* known_device(unsigned pci_id) {
  for (const KnownDevice& device : kDevices)
    if (device.first <= pci_id && pci_id <= device.last) return &device;
  return nullptr;
}

std::vector<std::string> pci_ids_of(std::string_view processor, std::string_view product) {
  std::vector<std::string> of_processor;
  std::vector<std::string> of_product;
  for (const KnownDevice& device : kDevices) {
    for (unsigned id = device.first; id <= device.last; ++id) {
      if (device.processor != processor || known_device(id) != &device) continue;
      of_processor.push_back(to_hex(id, 4));
      if (util::has(util::split(device.product, " "), product)) of_product.push_back(of_processor.back());
    }
  }
  return of_product.empty() ? of_processor : of_product;
}

}  // namespace gfxstack::host
