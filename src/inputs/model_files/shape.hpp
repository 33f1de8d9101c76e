#pragma once

// A decoder-only language model, as far as its memory depends on it. Each layer is composed of a few kinds of part.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace gfxstack::model_files {

using Count = std::uint64_t;

// data/architectures.toml explains the values of these three.
enum class Norm { rms, rms_f32, layer, layer_f32 };
enum class QkNorm { none, head, whole, unweighted };
enum class OutputGate { none, head, whole };

// An indexer chooses the tokens that sparse attention looks at. It caches one key of `size` values for each.
struct Indexer {
  Count heads = 0;
  Count size = 0;  // zero if the layer has no indexer
};

struct Attention {
  enum class Form {
    plain,       // The keys and values of each KV head are cached.
    latent,      // One short vector is cached, from which all heads make their keys and values.
    compressed,  // One vector is both key and value. Beyond the window, several tokens share one.
  };

  Form form = Form::plain;
  Count heads = 0;
  Count kv_heads = 0;
  Count key_size = 0;
  Count value_size = 0;
  Count window = 0;  // the sliding window or the chunk; zero if the layer sees every token
  Indexer indexer;
  OutputGate gate = OutputGate::none;
  bool sinks = false;
  bool shares_cache = false;      // It reads an earlier layer's keys and values.
  bool values_from_keys = false;  // One matrix makes both, although both are cached.

  Count query_rank = 0;
  Count latent_rank = 0;
  Count rotary_size = 0;
  Count compression = 0;  // how many tokens share a vector; zero if only the window is kept
  Count output_groups = 0;
  Count output_rank = 0;

  // A compressor that feeds an indexer also reads the group of tokens before its own, so it is twice as wide.
  Count compressor_overlap() const { return indexer.size > 0 ? 2 : 1; }
};

// Linear attention or a state-space layer. Either keeps a state of fixed size for each sequence, and no cache.
struct Recurrence {
  enum class Form { delta, kimi_delta, mamba2 };

  Form form = Form::delta;
  Count heads = 0;
  Count head_size = 0;
  Count groups = 0;      // the heads of its keys
  Count state_size = 0;  // the size of a key
  Count kernel = 0;      // how many tokens its convolution reads
  bool full_rank_gate = false;

  Count inner_size() const { return heads * head_size; }
  Count channels() const { return inner_size() + 2 * groups * state_size; }
  Count state_values() const { return inner_size() * state_size; }
};

struct Layer {
  std::optional<Attention> attention;
  std::optional<Recurrence> recurrence;
  Count width = 0;  // of the dense feed-forward part; zero if there is none
  bool has_experts = false;
  Count norms = 0;  // and other vectors of the hidden size
};

struct Experts {
  Count count = 0;
  Count used = 0;  // by each token
  Count width = 0;
  Count latent = 0;  // the size of their input, if it is not the hidden size
  Count shared_width = 0;
  bool shared_gate = false;
  bool scales = false;  // The router has a factor for each expert.
};

struct Shape {
  std::string type;
  std::vector<Layer> layers;
  Count prediction_layers = 0;  // These follow the others in a GGUF file, and are not loaded.
  Count hidden = 0;
  Count vocabulary = 0;
  Count longest_context = 0;  // zero if it is not known
  Experts experts;

  // A GGUF file's shape has nothing more.
  Count streams = 0;           // the parallel residual streams of hyper-connections
  Count layer_input_size = 0;  // of the embedding that each layer has for a token
  Count layer_input_vocabulary = 0;
  bool tied = false;
  bool learned_positions = false;
  bool gated = true;
  bool activation_by_hand = false;  // a formula in Python, each step of which is saved
  Norm norm = Norm::rms;
  bool parallel = false;
  QkNorm qk_norm = QkNorm::none;
  bool joins_queries = false;
  bool routes_in_f32 = false;
  bool runs_every_expert = false;  // transformers gives each token to all experts, and weights most with zero.
  bool caps_scores = false;
  bool caps_logits = false;
  bool fused_qkv = false;
  bool fused_gate_up = false;
  bool transformers_expands_cache = false;  // It caches keys and values apart, and not the vector that gives both.
  std::vector<std::string> biases;          // the roles of the matrices that have one
};

}  // namespace gfxstack::model_files
