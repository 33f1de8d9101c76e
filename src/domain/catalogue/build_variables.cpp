#include "domain/catalogue/build_variables.hpp"

#include <algorithm>

#include "base/util/text.hpp"

namespace gfxstack::catalogue {

std::string BuildVariable::value(const std::vector<gpu::Target>& targets, const std::string& between) const {
  std::vector<std::string> ids;
  for (const gpu::Target& target : targets) {
    std::string id = takes_features ? target.id() : target.processor;
    if (std::ranges::find(ids, id) == ids.end()) ids.push_back(std::move(id));
  }
  return util::join(ids, between);
}

std::vector<BuildVariable> build_variables(const data::DataFiles& data) {
  return data.load("build-variables.toml", [](const util::Value& document) {
    std::vector<BuildVariable> variables;
    for (const auto& [name, row] : document.object()) {
      if (row["separator"].string().empty()) throw util::Error(name + " has no separator");
      variables.push_back({
          .name = name,
          .separator = row["separator"].string(),
          .make_separator = row[row["make_separator"].is_null() ? "separator" : "make_separator"].string(),
          .takes_features = row["features"].is_null() || row["features"].flag(),
          .in_environment = row["cmake"].string() != "only",
          .for_cmake = !row["cmake"].is_null(),
      });
    }
    return variables;
  });
}

}  // namespace gfxstack::catalogue
