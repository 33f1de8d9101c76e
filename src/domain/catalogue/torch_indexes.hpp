#pragma once

#include <string>
#include <vector>

#include "domain/data/data_files.hpp"

namespace gfxstack::catalogue {

// A row of data/torch-indexes.toml, which explains the fields.
struct TorchIndex {
  std::string name;
  std::string url;
  std::string layout;
  std::string rocm;
  std::vector<std::string> torch;
  std::string range;
  std::vector<std::string> gpus;
  std::vector<std::string> avoid;
  std::string because;
  std::vector<std::string> remove;

  bool has_rocm_wheels() const { return layout != "bundled"; }
  bool is_amds() const { return url.find(".amd.com/") != std::string::npos; }
};

// In the order of preference.
std::vector<TorchIndex> torch_indexes(const data::DataFiles& data);

}  // namespace gfxstack::catalogue
