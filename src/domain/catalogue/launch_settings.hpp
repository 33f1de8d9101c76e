#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "domain/catalogue/secrets.hpp"
#include "domain/catalogue/sites.hpp"

namespace gfxstack::catalogue {

struct RdmaProvider {
  std::string name;
  std::vector<std::string> drivers;
  std::optional<std::uint64_t> abi;
};

// data/launch.toml, which explains the fields.
struct LaunchSettings {
  std::vector<std::string> huggingface_variables;
  std::vector<std::string> job_variables;
  std::vector<std::string> gpu_settings;
  Secrets secrets;
  std::vector<std::string> kernel_caches;
  std::vector<Bind> wsl_binds;
  std::vector<RdmaProvider> providers;
};

LaunchSettings launch_settings(const data::DataFiles& data);

}  // namespace gfxstack::catalogue
