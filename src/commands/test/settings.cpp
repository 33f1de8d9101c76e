#include "commands/test/settings.hpp"

namespace gfxstack::test {

Settings::Settings(const data::DataFiles& data) {
  data.load("stand-in.toml", [&](const util::Value& document) {
    control_gpus = document["control_gpus"].strings();
    expected_errors = document["expected_errors"].strings();
    no_gpu_errors = document["no_gpu_errors"].strings();
    memory_errors = document["memory_errors"].strings();
    broken_runtime = document["broken_runtime"].strings();
    throwaway_folders = document["without_container"]["throwaway_folders"].strings();
    for (const auto& [name, value] : document["variables"].object()) variables[name] = value.string();
    for (const auto& [name, row] : document["framework"].object()) {
      Framework& framework = frameworks.emplace_back();
      framework.name = name;
      framework.packages = row["packages"].strings();
      framework.code = row["code"].string();
    }
  });
}

}  // namespace gfxstack::test
