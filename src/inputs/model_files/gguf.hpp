#pragma once

// GGUF, versions 2 and 3: a magic, two counts, typed settings, a row for each tensor, then the aligned data. Nothing
// gives the header's length, and most of it is the tokenizer. https://github.com/ggml-org/ggml/blob/master/docs/gguf.md

#include <vector>

#include "base/util/source.hpp"
#include "base/util/value.hpp"
#include "inputs/model_files/tensor.hpp"

namespace gfxstack::model_files {

inline constexpr std::string_view kGgufMagic = "GGUF";

struct Gguf {
  util::Value settings = util::Value::Object();  // fractions, and long texts and lists, are null
  std::vector<Tensor> tensors;
};

// Reads the header only. A file that is too short for its tensors is a FormatError.
Gguf read_gguf(const util::SourcePtr& file);

}  // namespace gfxstack::model_files
