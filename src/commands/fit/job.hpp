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

// What is to be done with the model. The names are those of the command's options.
struct Job {
  Mode mode = Mode::inference;
  Count context = 0;  // of each sequence
  Count batch = 1;    // in training, on each GPU
  bool eager_attention = false;

  std::string weight_type;  // empty for the model's own
  std::string kv_type = "f16";
  Count micro_batch = 512;
  std::optional<Count> gpu_layers;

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
