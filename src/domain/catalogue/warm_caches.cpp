#include "domain/catalogue/warm_caches.hpp"

#include "base/util/text.hpp"

namespace gfxstack::catalogue {

bool WarmCache::keeps(std::string_view file_name) const {
  return util::matches_any(keep, file_name) && !util::matches_any(never, file_name);
}

std::vector<WarmCache> warm_caches(const data::DataFiles& data) {
  return data.load("warm-caches.toml", [](const util::Value& document) {
    std::vector<WarmCache> caches;
    for (const auto& [name, row] : document.object()) {
      WarmCache& cache = caches.emplace_back();
      cache.name = name;
      cache.variable = row["variable"].string();
      cache.keep = row["keep"].strings();
      cache.never = row["never"].strings();
      cache.unless = row["unless"].strings();
      cache.because = row["because"].string();
      for (const auto& [variable, value] : row["while_warming"].object())
        cache.while_warming[variable] = value.string();
      for (const auto& [variable, value] : row["needs"].object()) cache.needs[variable] = value.string();
    }
    return caches;
  });
}

}  // namespace gfxstack::catalogue
