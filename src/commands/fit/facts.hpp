#pragma once

#include <string>
#include <vector>

#include "domain/data/data_files.hpp"
#include "inputs/model_files/shape.hpp"

namespace gfxstack::fit {

// The contents of data/inference-engines.toml, which explains them. Sizes are in bytes.
struct Facts {
  struct BatchedTokens {
    double least_bytes = 0;
    model_files::Count tokens = 0;
  };
  struct Expansion {
    std::vector<std::string> gpus;
    std::vector<std::string> types;
  };

  double hip_bytes = 0;
  double inference_bytes = 0;
  double training_bytes = 0;
  double memory_share = 1;
  model_files::Count block_tokens = 1;
  double graph_bytes = 0;
  double collective_bytes = 0;
  model_files::Count llama_cpp_gpus = 0;
  model_files::Count llama_cpp_sequences = 0;
  std::vector<BatchedTokens> batched_tokens;
  std::vector<Expansion> expansions;
};

Facts load_facts(const data::DataFiles& data);

}  // namespace gfxstack::fit
