#pragma once

// How vLLM arranges GPUs: in replicas (data parallelism), each a pipeline of stages, each of which divides its layers'
// matrices among its GPUs (tensor parallelism). Experts are divided among the GPUs of all replicas.

#include "commands/fit/estimate.hpp"

namespace gfxstack::fit {

struct VllmLayout {
  Count tensor = 1;
  Count pipeline = 1;
  Count replicas = 1;

  Count expert_gpus() const { return tensor * replicas; }
};

// Tensor parallelism takes the GPUs that the other kinds leave.
VllmLayout vllm_layout(const Question& question);

// Says why vLLM would not start with that layout, or returns nothing if it would.
std::string vllm_refusal(const Question& question, const VllmLayout& layout);

// Returns how many layers each stage gets.
std::vector<Count> pipeline_stages(Count layers, Count stages);

}  // namespace gfxstack::fit
