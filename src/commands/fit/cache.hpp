#pragma once

// The size of one layer's cache and state for one sequence. The engines differ only in the rules that they pass.

#include "commands/fit/estimate.hpp"

namespace gfxstack::fit {

struct CacheRules {
  Count block = 1;          // Room is reserved in blocks of this many tokens.
  Count beyond_window = 0;  // how many tokens a sliding layer keeps besides its window
  double value_bytes = kHalfBytes;
  double index_bytes = kHalfBytes;  // for each value of an indexer's key
  Count head_divisor = 1;           // among how many GPUs the KV heads are divided
  bool index_has_values = false;    // An indexer of plain attention gets room for values too, although it has none.
  bool expands_latent = false;      // Keys and values are cached apart, even where one vector could give both.
};

// Returns how many values attention caches for each token that it keeps.
Count cached_values(const model_files::Attention& attention, const CacheRules& rules);
// Returns for how many tokens attention has room, without the compressed ones.
Count cached_tokens(const model_files::Attention& attention, Count context, const CacheRules& rules);
double cache_bytes(const model_files::Layer& layer, Count context, const CacheRules& rules);

// Returns the state as llama.cpp and vLLM keep it: in float32, apart from the inputs of the convolution.
double state_bytes(const model_files::Layer& layer, double convolution_value_bytes);

}  // namespace gfxstack::fit
