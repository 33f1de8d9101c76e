#pragma once

#include <map>
#include <string>
#include <vector>
#include "domain/data/data_files.hpp"

namespace gfxstack::test {

using Words = std::vector<std::string>;

struct Framework {
  std::string name;
  Words packages;
  std::string code;
};

// data/stand-in.toml, which explains the fields.
struct Settings {
  explicit Settings(const data::DataFiles& data);

  Words control_gpus;
  Words expected_errors;
  Words no_gpu_errors;
  Words memory_errors;
  Words broken_runtime;
  Words throwaway_folders;
  std::map<std::string, std::string> variables;
  std::vector<Framework> frameworks;
};

}  // namespace gfxstack::test
