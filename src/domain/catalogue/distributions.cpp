#include "domain/catalogue/distributions.hpp"

#include "base/util/lists.hpp"
#include "base/util/text.hpp"

namespace gfxstack::catalogue {

std::vector<Distribution> distributions(const data::DataFiles& data) {
  return data.load("distributions.toml", [](const util::Value& document) {
    std::vector<Distribution> rows;
    for (const auto& [name, row] : document.object()) {
      rows.push_back({.name = name,
                      .manager = row["manager"].string(),
                      .codename = row["codename"].string(),
                      .glibc = row["glibc"].string(),
                      .rocm = row["rocm"].string(),
                      .pythons = row["pythons"].strings(),
                      .images = row["images"].strings()});
      for (const auto& [line, os] : row["amd"].object()) rows.back().amd[line] = os.string();
    }
    return rows;
  });
}

std::vector<std::string> system_packages(const std::vector<std::string>& needs, const std::string& manager,
                                         const std::string& python, const data::DataFiles& data) {
  return data.load("system-packages.toml", [&](const util::Value& document) {
    std::vector<std::string> packages;
    for (const std::string& need : needs) {
      const util::Value& names = document[manager][need];
      for (const std::string& name : names.is_null() ? std::vector{need} : names.strings()) {
        util::add_once(packages, util::replace_all(util::replace_all(name, "@PYTHON@", python), "@PY@",
                                                   util::replace_all(python, ".", "")));
      }
    }
    return packages;
  });
}

}  // namespace gfxstack::catalogue
