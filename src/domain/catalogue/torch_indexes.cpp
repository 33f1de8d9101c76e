#include "domain/catalogue/torch_indexes.hpp"

namespace gfxstack::catalogue {

std::vector<TorchIndex> torch_indexes(const data::DataFiles& data) {
  return data.load("torch-indexes.toml", [](const util::Value& document) {
    std::vector<TorchIndex> rows;
    for (const auto& [name, row] : document.object()) {
      rows.push_back({.name = name,
                      .url = row["url"].string(),
                      .layout = row["layout"].string(),
                      .rocm = row["rocm"].string(),
                      .torch = row["torch"].strings(),
                      .range = row["range"].string(),
                      .gpus = row["gpus"].strings(),
                      .avoid = row["avoid"].strings(),
                      .because = row["because"].string(),
                      .remove = row["remove"].strings()});
    }
    return rows;
  });
}

}  // namespace gfxstack::catalogue
