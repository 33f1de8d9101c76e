#include "inputs/host/known.hpp"

#include <array>

#include "base/util/lists.hpp"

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

}  // namespace gfxstack::host
