#include "domain/catalogue/starters.hpp"

namespace gfxstack::catalogue {

std::vector<Starter> starters(const data::DataFiles& data) {
  return data.load("starters.toml", [](const util::Value& document) {
    std::vector<Starter> rows;
    for (const auto& [name, row] : document.object()) {
      Starter& starter = rows.emplace_back();
      starter.name = name;
      for (const auto& [place, source] : row["files"].object()) starter.files[place] = source.string();
      starter.serves = row["serves"].strings();
      starter.because = row["because"].string();
      starter.is_server = row["server"].flag();
      starter.signs = row["signs"].strings();
    }
    if (rows.empty()) throw util::Error("there is no starter");
    return rows;
  });
}

}  // namespace gfxstack::catalogue
