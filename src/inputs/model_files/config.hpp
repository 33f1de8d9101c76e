#pragma once

// The config.json of transformers.

#include <optional>
#include <string>

#include "base/util/value.hpp"
#include "inputs/model_files/shape.hpp"
#include "inputs/model_files/skipped_modules.hpp"

namespace gfxstack::model_files {

// How a checkpoint stores its weights.
struct Storage {
  std::string name;       // "bf16", "awq"
  double bytes_each = 2;  // of what is not quantised
  bool is_quantised = false;
  std::optional<double> matrix_bytes_each;  // of a quantised one, if its method is known
  bool experts_only = false;
  SkippedModules skipped;
};

struct Config {
  Shape shape;
  Storage storage;
  // Of its vision tower; none if it has parts whose size is not known.
  std::optional<Count> other_parameters;
};

// `architectures` is data/architectures.toml.
Config read_config(const util::Value& config, const util::Value& architectures);

}  // namespace gfxstack::model_files
