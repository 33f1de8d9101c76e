#include "domain/catalogue/known_bad.hpp"

namespace gfxstack::catalogue {
namespace {

std::optional<HostCondition> read_on_host(const util::Value& when) {
  if (when.is_null()) return std::nullopt;
  HostCondition condition{.gpus = when["gpus"].strings(),
                          .rocm = when["rocm"].string(),
                          .library = when["library"].string(),
                          .kernel = when["kernel"].string(),
                          .driver = when["driver"].string(),
                          .variable = when["variable"].string(),
                          .values = when["values"].strings(),
                          .site = when["site"].string(),
                          .device = when["device"].string(),
                          .wsl = when["wsl"].flag()};
  if (!when["mes"].is_null()) condition.scheduler_firmware = static_cast<std::uint64_t>(when["mes"].integer());
  return condition;
}

}  // namespace

std::vector<KnownBad> known_bad(const data::DataFiles& data) {
  return data.load("known-bad.toml", [](const util::Value& document) {
    std::vector<KnownBad> entries;
    for (const auto& [name, row] : document.object()) {
      const util::Value& when = row["when"];
      entries.push_back({.name = name,
                         .effect = row["effect"].string(),
                         .remedy = row["remedy"].string(),
                         .severity = row["severity"].is_null() ? "warning" : row["severity"].string(),
                         .found_by = row["found_by"].string(),
                         .source = row["source"].string(),
                         .has_condition = !when.is_null(),
                         .gpus = when["gpus"].strings(),
                         .rocm = when["rocm"].string(),
                         .package = when["package"].string(),
                         .library = when["library"].string(),
                         .unless = when["unless"].string(),
                         .on_host = read_on_host(row["on_host"]),
                         .stops_guard = row["stops_guard"].flag()});
    }
    return entries;
  });
}

}  // namespace gfxstack::catalogue
