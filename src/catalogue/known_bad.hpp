#pragma once

#include <string>
#include <vector>

#include "gpu/data_files.hpp"

namespace gfxstack::catalogue {

// A table of data/known-bad.toml, which explains the fields.
struct KnownBad {
  std::string name;
  std::string effect;
  std::string remedy;
  std::string severity;
  std::string found_by;
  std::string source;

  bool has_condition = false;
  std::vector<std::string> gpus;
  std::string rocm;
  std::string package;
  std::string library;
  std::string unless;
};

std::vector<KnownBad> known_bad(const gpu::DataFiles& data);

}  // namespace gfxstack::catalogue
