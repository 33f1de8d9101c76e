#pragma once

// Reads the keys of a table in data/architectures.toml that checkpoints and GGUF files both need.

#include "inputs/model_files/settings.hpp"

namespace gfxstack::model_files {

// Both throw NotUnderstood if no table has that type.
const util::Value& family_of_checkpoint(const std::string& type, const util::Value& architectures);
const util::Value& family_of_gguf(const std::string& type, const util::Value& architectures);

Attention::Form attention_form_of(const util::Value& family);
std::optional<Recurrence::Form> recurrence_form_of(const util::Value& family);

// Returns a table with our name for each key that the configuration names differently. `keys` maps each of our names
// to the paths that may hold it, and the first that has a value counts.
util::Value renamed_keys(const util::Value& keys, const util::Value& config, const util::Value& defaults);

}  // namespace gfxstack::model_files
