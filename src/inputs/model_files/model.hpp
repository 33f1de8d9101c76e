#pragma once

#include <optional>
#include <string>
#include <vector>

#include "inputs/model_files/config.hpp"
#include "inputs/model_files/files.hpp"
#include "inputs/model_files/weights.hpp"

namespace gfxstack::model_files {

struct Model {
  Shape shape;
  Storage storage;
  bool is_gguf = false;
  Count parameters = 0;
  Count other_parameters = 0;     // those of them that the shape does not describe
  std::optional<Weights> stored;  // by the tensors' headers, where there are any
  bool lacks_tower = false;       // It has a part whose size neither the configuration nor any tensor gives.
  // Says why the architecture is not understood, if so. Only the stored weights are known then.
  std::string not_understood;
  std::vector<std::string> notes;
};

// `chosen` is a file among them, a part of a GGUF file's name, or empty.
Model read_model(const Files& files, const std::string& chosen, const Knowledge& knowledge);

}  // namespace gfxstack::model_files
