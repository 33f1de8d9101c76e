#pragma once

#include <optional>
#include <string>
#include <vector>

#include "inputs/inventory/inventory.hpp"

namespace gfxstack::lock {

// A Python package that is there, or will be, without being downloaded.
struct Provided {
  std::string name;  // normal
  std::string version;
  std::vector<std::string> requirements;
  bool is_built = false;  // by a component
};

struct BaseEnvironment {
  std::string prefix;
  std::string version;
  bool has_rocm_torch = false;
  std::vector<Provided> packages;
};

// What a base image has. An empty value is not known.
struct BaseFacts {
  std::string distribution;  // as data/distributions.toml would name it
  std::string manager;
  std::string glibc;
  std::string rocm_version;
  std::optional<BaseEnvironment> environment;  // that the spec extends
};

// The environment is the one at `prefix` or, if that is empty, the one that has a ROCm torch.
BaseFacts facts_of(const inventory::Inventory& base, const std::string& prefix);

}  // namespace gfxstack::lock
