#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "domain/data/data_files.hpp"

namespace gfxstack::catalogue {

// data/python-stacks.toml, which explains the fields.
struct PythonStacks {
  struct LeftOut {
    std::string package;
    std::vector<std::string> gpus;
    std::string because;
  };

  explicit PythonStacks(const data::DataFiles& data);

  std::vector<std::string> unlisted;
  std::vector<std::string> with_device_extras;

  std::vector<std::string> brings_torch;

  std::vector<std::string> floors;
  std::map<std::string, std::string> accepted_torch;
  std::vector<LeftOut> left_out;
  std::vector<std::pair<std::string, std::vector<std::string>>> run_time_tools;
};

}  // namespace gfxstack::catalogue
