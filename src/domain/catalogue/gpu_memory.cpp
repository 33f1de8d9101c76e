#include "domain/catalogue/gpu_memory.hpp"

#include <algorithm>
#include "base/util/lists.hpp"

namespace gfxstack::catalogue {

double ProductMemory::usable_bytes() const { return static_cast<double>(*gib << 30U) * (shares_ram ? 0.75 : 1); }

ProductMemory memory_of(const std::string& product, const data::DataFiles& data) {
  return data.load("gpu-memory.toml", [&](const util::Value& document) {
    const auto size = [&](const char* table) {
      const util::Value& gib = document[table][product];
      return gib.is_null() ? std::nullopt : std::optional(std::clamp<std::int64_t>(gib.integer(), 0, 1 << 20));
    };
    return ProductMemory{size("gib"), size("smaller"),
                         std::clamp<std::int64_t>(document["kinds"]["devices"][product].integer(), 1, 8),
                         util::has(document["kinds"]["shared"].strings(), product)};
  });
}

}  // namespace gfxstack::catalogue
