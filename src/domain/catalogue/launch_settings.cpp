#include "domain/catalogue/launch_settings.hpp"

namespace gfxstack::catalogue {

LaunchSettings launch_settings(const data::DataFiles& data) {
  return data.load("launch.toml", [&](const util::Value& document) {
    LaunchSettings settings{.huggingface_variables = document["huggingface_variables"].strings(),
                            .job_variables = document["job_variables"].strings(),
                            .gpu_settings = document["gpu_settings"].strings(),
                            .secrets = Secrets(data),
                            .kernel_caches = document["kernel_caches"].strings()};
    for (const std::string& text : document["wsl_binds"].strings()) settings.wsl_binds.push_back(read_bind(text));
    for (const auto& [name, row] : document["providers"].object()) {
      settings.providers.push_back({.name = name, .drivers = row["drivers"].strings()});
      if (!row["abi"].is_null()) settings.providers.back().abi = static_cast<std::uint64_t>(row["abi"].integer());
    }
    return settings;
  });
}

}  // namespace gfxstack::catalogue
