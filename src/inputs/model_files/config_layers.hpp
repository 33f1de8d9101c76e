#pragma once

#include "inputs/model_files/settings.hpp"

namespace gfxstack::model_files {

// Composes each layer from the sizes in a configuration. `family` is the model's table in data/architectures.toml, and
// `text` is the configuration of the text model. `shape` must already have its type and its hidden size.
std::vector<Layer> read_layers(const Settings& settings, const util::Value& family, const util::Value& text,
                               const Shape& shape);

}  // namespace gfxstack::model_files
