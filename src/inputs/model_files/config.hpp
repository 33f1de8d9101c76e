#pragma once

// The config.json of transformers.

#include <optional>

#include "inputs/model_files/knowledge.hpp"
#include "inputs/model_files/storage.hpp"

namespace gfxstack::model_files {

struct Config {
  Shape shape;
  Storage storage;
  // Those of its vision tower; none if it has parts whose size is not known.
  std::optional<Count> other_parameters;
  // Says why the architecture is not understood, if so. The shape then has only a type and empty layers.
  std::string not_understood;
};

// `quantization` is used if the configuration has no quantization_config of its own.
Config read_config(const util::Value& config, const util::Value& quantization, const Knowledge& knowledge);

}  // namespace gfxstack::model_files
