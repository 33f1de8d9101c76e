#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "domain/data/data_files.hpp"

namespace gfxstack::catalogue {

// An image has the kernels that its build compiled here, with one folder for each cache.
inline constexpr std::string_view kWarmFolder = "/var/cache/gfxstack-warm";

// A table of data/warm-caches.toml, which explains the fields.
struct WarmCache {
  std::string name;
  std::string variable;
  std::vector<std::string> keep;
  std::vector<std::string> never;
  std::map<std::string, std::string> while_warming;
  std::map<std::string, std::string> needs;
  std::vector<std::string> unless;
  std::string because;

  bool keeps(std::string_view file_name) const;
};

std::vector<WarmCache> warm_caches(const data::DataFiles& data);

}  // namespace gfxstack::catalogue
