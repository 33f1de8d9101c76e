#pragma once

#include "commands/fit/cache.hpp"

namespace gfxstack::fit {

CacheRules llama_cpp_cache_rules(const Job& job);

// Returns what llama-server holds on a GPU whatever layers it has: the compute buffer, the pool of temporary tensors
// and HIP's own share.
Terms llama_cpp_buffers(const Question& question, const Device& device);

}  // namespace gfxstack::fit
