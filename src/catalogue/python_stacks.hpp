#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "gpu/data_files.hpp"

namespace gfxstack::catalogue {

// data/python-stacks.toml, which explains the fields.
struct PythonStacks {
  struct Companion {
    std::string name;
    unsigned major = 0;
    unsigned offset = 0;
    std::optional<unsigned> last;

    // "0.26" for torchvision beside torch 2.11.
    std::string series_for(unsigned torch_minor) const;
  };
  struct LeftOut {
    std::string package;
    std::vector<std::string> gpus;
    std::string because;
  };

  explicit PythonStacks(const gpu::DataFiles& data);

  std::vector<std::string> family;
  std::vector<std::string> unlisted;
  std::vector<std::string> with_device_extras;
  std::vector<std::string> cuda_only;
  std::vector<std::string> brings_torch;
  std::vector<Companion> companions;
  std::vector<std::string> floors;
  std::vector<LeftOut> left_out;
  std::vector<std::pair<std::string, std::vector<std::string>>> run_time_tools;
};

}  // namespace gfxstack::catalogue
