#include "inputs/model_files/gguf_shape.hpp"

#include "base/util/lists.hpp"
#include "inputs/model_files/settings.hpp"

namespace gfxstack::model_files {
namespace {

using util::FormatError;
using util::Value;

const Value& family_of_gguf(const std::string& type, const Value& architectures) {
  for (const auto& [name, family] : architectures.object())
    if (util::has(family["gguf"].strings(), type)) return family;
  throw not_understood(type);
}

void read_heads(const Settings& settings, Shape& shape) {
  shape.heads = settings.required({"attention.head_count"}, kMostHeads);
  shape.kv_heads = settings.number({"attention.head_count_kv"}, shape.heads, shape.heads);
  shape.key_size = settings.number({"attention.key_length"}, kLargestHead, shape.hidden / shape.heads);
  shape.value_size = settings.number({"attention.value_length"}, kLargestHead, shape.hidden / shape.heads);
  // Files from before llama.cpp had latent attention lack this key, and cache every head.
  if (settings.number({"attention.key_length_mla"}, kLargestHead) == 0) return;
  shape.latent.rank = settings.required({"attention.kv_lora_rank"}, kLargestHidden);
  shape.latent.rotary_size = settings.required({"rope.dimension_count"}, kLargestHead);
}

Count vocabulary_of(const Gguf& gguf, Count hidden) {
  const Tensor* embeddings = util::find_named(gguf.tensors, "token_embd.weight");
  if (embeddings == nullptr) throw FormatError("it has no token embeddings, so it is not a whole model");
  if (embeddings->values / hidden > kLargestVocabulary) throw FormatError("its vocabulary is absurd");
  return embeddings->values / hidden;
}

}  // namespace

Shape shape_of(const Gguf& gguf, const Value& architectures) {
  Shape shape{.type = gguf.settings["general.architecture"].string()};
  const Value& family = family_of_gguf(shape.type, architectures);
  const Settings settings({&gguf.settings}, shape.type + ".");
  const Count blocks = settings.required({"block_count"}, kMostLayers);
  shape.layers.resize(blocks - settings.number({"nextn_predict_layers"}, blocks - 1));
  shape.hidden = settings.required({"embedding_length"}, kLargestHidden);
  shape.width = settings.number({"feed_forward_length"}, kLargestWidth);
  shape.vocabulary = vocabulary_of(gguf, shape.hidden);
  shape.longest_context = settings.number({"context_length"}, kLongestContext);
  shape.experts = {.count = settings.number({"expert_count"}, kMostExperts),
                   .used = settings.number({"expert_used_count"}, kMostExperts),
                   .width = settings.number({"expert_feed_forward_length"}, kLargestWidth, shape.width)};
  read_heads(settings, shape);
  shape.window = settings.number({"attention.sliding_window"}, kLongestContext);
  if (const Count usual = Settings({&family}).number({"full_every"}, kMostLayers); usual > 0 && shape.window > 0)
    alternate_windows(shape, settings.number({"attention.sliding_window_pattern"}, kMostLayers, usual));
  return shape;
}

}  // namespace gfxstack::model_files
