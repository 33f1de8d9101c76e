#pragma once

#include <string>
#include <vector>

#include "domain/gpu/table.hpp"

namespace gfxstack::catalogue {

struct DebianSuite {
  std::string name;
  std::vector<std::string> processors;
};

// The rows of data/debian-suites.toml, the preferred one first; never none.
std::vector<DebianSuite> debian_suites(const data::DataFiles& data);

// The first that knows every GPU, or else the last.
const DebianSuite& first_suite_for(const std::vector<gpu::Gpu>& gpus, const std::vector<DebianSuite>& suites);

}  // namespace gfxstack::catalogue
