#pragma once

// Works out which kind each layer is. Configurations say so with lists, patterns of letters or intervals.

#include "inputs/model_files/settings.hpp"

namespace gfxstack::model_files {

struct LayerKind {
  std::string name;  // as in transformers' layer_types, such as "sliding_attention"
  bool has_experts = false;
  bool has_own_indexer = true;  // A sparse layer may use the tokens that an earlier one chose.
};

// `family` is the model's table in data/architectures.toml.
std::vector<LayerKind> layer_kinds(const Settings& settings, const util::Value& family);

}  // namespace gfxstack::model_files
