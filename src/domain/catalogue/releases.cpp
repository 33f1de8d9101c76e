#include "domain/catalogue/releases.hpp"

#include "base/util/text.hpp"
#include "base/util/version.hpp"

namespace gfxstack::catalogue {
namespace {

ReleaseLine line_of(const util::Value& row) {
  ReleaseLine line{.origin = row["origin"].string(),
                   .os = row["os"].string(),
                   .key = row["key"].string(),
                   .pin = row["pin"].string(),
                   .run_time = row["run_time"].strings(),
                   .compiler = row["compiler"].strings(),
                   .libraries = row["libraries"].strings(),
                   .library = row["library"].strings(),
                   .images_without_libraries = row["images_without_libraries"].strings()};
  for (const char* manager : {"apt", "dnf", "zypper"}) {
    const util::Value& place = row[manager];
    line.by_manager[manager] = {place["path"].string(), place["suite"].string(), place["companions"].strings()};
  }
  return line;
}

}  // namespace

std::string Release::image_for(const std::string& version) const {
  const util::Version parts(version);
  return util::replace_all(util::replace_all(image, "@RELEASE@", version), "@VERSION@",
                           parts.part(2) == 0 ? parts.major_minor() : version);
}

std::vector<Release> releases(const data::DataFiles& data, const std::string& wanted) {
  return data.load("releases.toml", [&](const util::Value& document) {
    std::vector<Release> rows;
    for (const auto& [name, row] : document["series"].object()) {
      rows.push_back({.name = name,
                      .latest = row["latest"].string(),
                      .line = line_of(document["lines"][row["line"].string()]),
                      .gpus = row["gpus"].strings(),
                      .distributions = row["distributions"].strings(),
                      .image = row["image"].string()});
    }
    const std::string series = util::Version(wanted).major_minor();
    if (!wanted.empty() && !rows.empty() && util::Version(series) > util::Version(rows[0].name)) {
      Release newer = rows[0];
      newer.name = series;
      newer.latest = series + ".0";
      rows.push_back(std::move(newer));
    }
    return rows;
  });
}

}  // namespace gfxstack::catalogue
