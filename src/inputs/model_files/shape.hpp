#pragma once

// A decoder-only transformer, as far as its memory depends on it.

#include <cstdint>
#include <string>
#include <vector>

namespace gfxstack::model_files {

using Count = std::uint64_t;

// Of data/architectures.toml, which explains them.
enum class Norm { rms, rms_f32, layer, layer_f32 };
enum class QkNorm { none, head, whole };

struct Layer {
  bool slides = false;
  bool has_experts = false;
};

struct Experts {
  Count count = 0;
  Count used = 0;  // by each token
  Count width = 0;
  Count shared_width = 0;
  bool shared_gate = false;
};

// Keys and values are made from one short vector for each token, which is all that is cached.
struct Latent {
  Count query_rank = 0;
  Count rank = 0;  // zero for ordinary attention
  Count rotary_size = 0;
};

struct Shape {
  std::string type;
  std::vector<Layer> layers;
  Count hidden = 0;
  Count width = 0;  // of the feed-forward part
  Count vocabulary = 0;
  Count heads = 0;
  Count kv_heads = 0;
  Count key_size = 0;
  Count value_size = 0;
  Count window = 0;
  Count longest_context = 0;  // zero if it is not known
  Experts experts;
  Latent latent;

  // A GGUF file's shape has nothing more.
  bool tied = false;
  bool learned_positions = false;
  bool gated = true;
  bool activation_by_hand = false;  // a formula in Python, each step of which is saved
  Norm norm = Norm::rms;
  Count norms = 2;
  bool parallel = false;
  QkNorm qk_norm = QkNorm::none;
  bool joins_queries = false;
  bool routes_in_f32 = false;
  bool sinks = false;
  bool caps_scores = false;
  bool caps_logits = false;
  bool fused_qkv = false;
  bool fused_gate_up = false;
  std::vector<std::string> biases;  // roles
};

struct Matrix {
  std::vector<std::string> roles;  // q, k, v, o, gate, up, down or router; several if it is fused
  Count inputs = 0;
  Count outputs = 0;
  bool has_bias = false;
  bool is_expert = false;  // then there is one for each
  Count copies = 1;

  Count parameters() const { return copies * inputs * outputs; }
  bool is_router() const { return roles.front() == "router"; }
};

std::vector<Matrix> matrices_of(const Shape& shape, const Layer& layer);

Count parameters_of(const Shape& shape, const Layer& layer);
// The embeddings, the last norm and the head.
Count parameters_outside_layers(const Shape& shape);
Count parameters_of(const Shape& shape);

}  // namespace gfxstack::model_files
