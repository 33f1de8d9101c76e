#pragma once

#include <optional>
#include <string>

#include "inputs/model_files/precisions.hpp"
#include "inputs/model_files/settings.hpp"

namespace gfxstack::model_files {

// How a checkpoint stores its weights.
struct Storage {
  std::string name;  // such as "bfloat16", "awq" or "nvfp4"
  bool is_quantised = false;
  std::optional<Precisions> precisions;  // none if the method of quantisation is not known
  Count block = 0;                       // how many neighbouring weights share a scale; zero if that does not matter
  bool wants_fp8_cache = false;
};

// `quantization` is a quantization_config, the table of an hf_quant_config.json, or null.
Storage read_storage(const Settings& settings, const util::Value& quantization, ModuleNames names, std::size_t layers);

}  // namespace gfxstack::model_files
