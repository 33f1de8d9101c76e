#pragma once

#include <string>
#include <vector>

#include "gpu/data_files.hpp"

namespace gfxstack::catalogue {

struct DebianSuite {
  std::string name;
  std::vector<std::string> processors;
};

// The rows of data/debian-suites.toml, the preferred one first; never none.
std::vector<DebianSuite> debian_suites(const gpu::DataFiles& data);

}  // namespace gfxstack::catalogue
