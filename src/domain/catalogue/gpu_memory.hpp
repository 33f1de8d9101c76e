#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include "domain/data/data_files.hpp"

namespace gfxstack::catalogue {

// What data/gpu-memory.toml says of one product.
struct ProductMemory {
  std::optional<std::int64_t> gib;
  std::optional<std::int64_t> smaller_gib;  // of a cheaper card with the same name
  std::int64_t devices = 1;                 // that HIP shows for one card
  bool shares_ram = false;

  // Returns what all its devices can use together, which for an APU leaves a quarter to the host. It needs `gib`.
  double usable_bytes() const;
};

ProductMemory memory_of(const std::string& product, const data::DataFiles& data);

}  // namespace gfxstack::catalogue
