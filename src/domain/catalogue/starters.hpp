#pragma once

#include <map>
#include <string>
#include <vector>

#include "domain/data/data_files.hpp"

namespace gfxstack::catalogue {

// A table of data/starters.toml, which explains the fields.
struct Starter {
  std::string name;
  std::map<std::string, std::string> files;
  std::vector<std::string> serves;
  std::string because;
  bool is_server = false;
  std::vector<std::string> signs;
};

// Returns at least one.
std::vector<Starter> starters(const data::DataFiles& data);

}  // namespace gfxstack::catalogue
