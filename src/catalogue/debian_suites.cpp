#include "catalogue/debian_suites.hpp"

namespace gfxstack::catalogue {

std::vector<DebianSuite> debian_suites(const gpu::DataFiles& data) {
  return data.load("debian-suites.toml", [](const util::Value& document) {
    std::vector<DebianSuite> suites;
    for (const auto& [name, row] : document.object()) suites.push_back({name, row["processors"].strings()});
    if (suites.empty()) throw util::Error("there is no suite");
    return suites;
  });
}

}  // namespace gfxstack::catalogue
