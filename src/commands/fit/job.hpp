#pragma once

#include <optional>
#include <string>
#include <vector>

#include "inputs/model_files/shape.hpp"

namespace gfxstack::fit {

using model_files::Count;

inline constexpr Count kLongestContext = 1U << 24U;
inline constexpr Count kLargestBatch = 1U << 16U;

enum class Mode { inference, full, lora, qlora };
enum class Engine { transformers, llama_cpp, vllm };

// What is to be done with the model. The names are those of the command's options.
struct Job {
  Mode mode = Mode::inference;
  Engine engine = Engine::transformers;
  bool engine_is_named = false;
  Count context = 0;  // of each sequence; zero stands for a usual one
  Count batch = 1;    // in training, on each GPU
  bool eager_attention = false;

  std::string weight_type;  // empty for the model's own
  std::string kv_type;      // empty for the engine's default
  Count micro_batch = 0;    // zero for the engine's default
  std::optional<Count> gpu_layers;
  Count cpu_experts = 0;  // how many layers, from the first on, leave their experts on the CPU

  Count pipeline_parallel = 1;
  Count data_parallel = 1;
  bool expert_parallel = false;
  std::optional<double> memory_share;

  Count rank = 16;
  std::vector<std::string> targets{"q", "k", "v", "o", "gate", "up", "down"};
  std::string optimizer = "adamw";
  std::string precision = "bf16";
  bool checkpointing = true;
  bool chunked_loss = false;
  bool sharding = false;

  bool trains() const { return mode != Mode::inference; }
};

}  // namespace gfxstack::fit
