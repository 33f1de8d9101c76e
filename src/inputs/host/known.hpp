#pragma once

// What the host model needs of data/gpus.toml and data/pci-devices.toml. The build turns it into constants, because
// parsing TOML would take as long as reading eight GPUs, and would bring a parser into the C library and the guard.

#include <string>
#include <string_view>
#include <vector>

namespace gfxstack::host {

struct KnownProcessor {
  std::string_view name;
  bool has_xnack = false;
  bool has_sramecc = false;
  bool integrated = false;
};

struct KnownDevice {
  unsigned first = 0;
  unsigned last = 0;
  std::string_view processor;
  std::string_view product;
  bool unified_memory = false;
};

// Null if there is none.
const KnownProcessor* known_processor(std::string_view name);
const KnownDevice* known_device(unsigned pci_id);

// Returns the ids of a product such as "MI300X", as four hexadecimal digits each. For an empty product, or one that has
// no ids of its own, it returns all of the processor's.
std::vector<std::string> pci_ids_of(std::string_view processor, std::string_view product);

}  // namespace gfxstack::host
