#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "domain/data/data_files.hpp"

namespace gfxstack::catalogue {

// Libraries of one kind, by the stems of their names.
struct Stems {
  std::vector<std::string> patterns;

  // `name` may be a path.
  bool has(std::string_view name) const;
};

// data/loading.toml, which explains the fields.
struct Loading {
  explicit Loading(const data::DataFiles& data);

  Stems rocm;
  Stems single;
  Stems torch;
  Stems cuda;
  Stems fabric;
  std::vector<std::string> path_variables;
  std::vector<std::string> torch_opens;
  std::vector<std::string> preloaded_folders;
  std::vector<std::string> optional_paths;
};

}  // namespace gfxstack::catalogue
