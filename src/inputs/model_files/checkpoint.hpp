#pragma once

// Finds the files that hold one model's weights, and joins their headers.

#include "inputs/model_files/files.hpp"
#include "inputs/model_files/gguf.hpp"

namespace gfxstack::model_files {

inline constexpr std::string_view kConfigName = "config.json";

// The result of `read`, whose errors get the file's name.
template <class Read>
auto naming(const std::string& file, Read read) {
  try {
    return read();
  } catch (const util::FormatError& error) {
    throw error.within(file);
  }
}

util::Value read_document(const util::Source& file);

struct Checkpoint {
  std::vector<Tensor> tensors;  // none if there are no weights
  std::vector<std::string> notes;
};

// From any of its shards, from its index, or if `chosen` is empty from the usual names.
Checkpoint read_safetensors_parts(const Files& files, const std::string& chosen);

// From any part of a split file. The settings are the first part's.
Gguf read_gguf_parts(const Files& files, const std::string& name);

// The one model whose file has `part` in its name. None or several is an Error.
std::string choose_gguf(const Files& files, const std::string& part);

}  // namespace gfxstack::model_files
