#include "domain/catalogue/debian_suites.hpp"

#include "base/util/lists.hpp"
#include "base/util/text.hpp"
#include "base/util/version.hpp"

namespace gfxstack::catalogue {

std::vector<DebianSuite> debian_suites(const data::DataFiles& data) {
  return data.load("debian-suites.toml", [](const util::Value& document) {
    std::vector<DebianSuite> suites;
    for (const auto& [name, row] : document.object())
      suites.push_back(
          {name, row["rocm"].string(), row["processors"].strings(), row["over"].string(), row["takes"].strings()});
    if (suites.empty()) throw util::Error("there is no suite");
    return suites;
  });
}

DebianSuite debian_suite(const std::string& name, const data::DataFiles& data) {
  const std::vector<DebianSuite> suites = debian_suites(data);
  const DebianSuite* row = util::find_named(suites, name);
  return row != nullptr ? *row : DebianSuite{.name = name};
}

const DebianSuite& first_suite_for(const std::vector<gpu::Gpu>& gpus, const std::string& least_rocm,
                                   const std::vector<DebianSuite>& suites) {
  const auto knows_all = [&](const DebianSuite& suite) {
    return util::Version(suite.rocm) >= util::Version(least_rocm) &&
           std::ranges::all_of(gpus,
                               [&](const gpu::Gpu& gpu) { return util::has(suite.processors, gpu.target.processor); });
  };
  return *std::find_if(suites.begin(), suites.end() - 1, knows_all);
}

}  // namespace gfxstack::catalogue
