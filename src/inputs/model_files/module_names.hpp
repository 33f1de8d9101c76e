#pragma once

// The names that checkpoints give to the matrices of a layer, and by which a quantization_config refers to them.

#include "base/util/value.hpp"
#include "inputs/model_files/matrices.hpp"

namespace gfxstack::model_files {

struct ModuleName {
  std::string name;  // below its layer, such as "self_attn.q_proj"
  Part part = Part::attention;
  std::string role;
};

struct ModuleNames {
  std::vector<ModuleName> matrices;
  std::vector<std::string> never_quantised;  // patterns for the modules that always count at full precision
};

// `usual` is data/module-names.toml, and `own_parents` is the key `modules` of an architecture.
ModuleNames module_names(const util::Value& usual, const util::Value& own_parents);

}  // namespace gfxstack::model_files
