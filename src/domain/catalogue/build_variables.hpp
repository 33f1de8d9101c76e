#pragma once

#include <string>
#include <vector>

#include "domain/data/data_files.hpp"
#include "domain/gpu/target.hpp"

namespace gfxstack::catalogue {

// A row of data/build-variables.toml, which explains the fields.
struct BuildVariable {
  std::string name;
  std::string separator;
  std::string make_separator;
  bool takes_features = true;
  bool in_environment = true;
  bool for_cmake = false;

  std::string value(const std::vector<gpu::Target>& targets, const std::string& between) const;
};

std::vector<BuildVariable> build_variables(const data::DataFiles& data);

}  // namespace gfxstack::catalogue
