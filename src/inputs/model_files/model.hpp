#pragma once

#include <optional>
#include <string>
#include <vector>

#include "inputs/model_files/config.hpp"
#include "inputs/model_files/files.hpp"

namespace gfxstack::model_files {

// In bytes.
struct Weights {
  std::vector<double> layers;
  double outside_layers = 0;

  double total() const;
};

struct Model {
  Shape shape;
  Storage storage;
  bool is_gguf = false;
  Count parameters = 0;
  Count other_parameters = 0;     // those of them that the shape does not describe
  std::optional<Weights> stored;  // by the tensors' headers, where there are any
  std::vector<std::string> notes;
};

// `chosen` is a file among them, a part of a GGUF file's name, or empty. `architectures` is data/architectures.toml.
Model read_model(const Files& files, const std::string& chosen, const util::Value& architectures);

}  // namespace gfxstack::model_files
