#pragma once

#include <string>
#include <vector>

#include "domain/gpu/table.hpp"

namespace gfxstack::catalogue {

struct DebianSuite {
  std::string name;
  std::string rocm;
  std::vector<std::string> processors;
  std::string over;
  std::vector<std::string> takes;
};

// The rows of data/debian-suites.toml, the preferred one first; never none.
std::vector<DebianSuite> debian_suites(const data::DataFiles& data);

// Returns the suite's row, or one that has only its name.
DebianSuite debian_suite(const std::string& name, const data::DataFiles& data);

// Returns the first that knows every GPU and has at least that ROCm, or else the last.
const DebianSuite& first_suite_for(const std::vector<gpu::Gpu>& gpus, const std::string& least_rocm,
                                   const std::vector<DebianSuite>& suites);

}  // namespace gfxstack::catalogue
