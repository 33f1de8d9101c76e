#include "catalogue/known_bad.hpp"

namespace gfxstack::catalogue {

std::vector<KnownBad> known_bad(const gpu::DataFiles& data) {
  return data.load("known-bad.toml", [](const util::Value& document) {
    std::vector<KnownBad> entries;
    for (const auto& [name, row] : document.object()) {
      const util::Value& when = row["when"];
      entries.push_back({.name = name,
                         .effect = row["effect"].string(),
                         .remedy = row["remedy"].string(),
                         .severity = row["severity"].string(),
                         .found_by = row["found_by"].string(),
                         .source = row["source"].string(),
                         .has_condition = !when.is_null(),
                         .gpus = when["gpus"].strings(),
                         .rocm = when["rocm"].string(),
                         .package = when["package"].string(),
                         .library = when["library"].string(),
                         .unless = when["unless"].string()});
    }
    return entries;
  });
}

}  // namespace gfxstack::catalogue
