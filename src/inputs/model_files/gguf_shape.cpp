#include "inputs/model_files/gguf_shape.hpp"

#include <fmt/core.h>

#include <set>

#include "base/util/lists.hpp"
#include "inputs/model_files/family.hpp"

namespace gfxstack::model_files {
namespace {

using util::FormatError;
using util::Value;

// Reads the layers of one file. Most of its keys have either one value for all layers, or a list.
class GgufLayers {
 public:
  GgufLayers(const Settings& settings, const Value& family, const Shape& shape)
      : settings_(settings), family_(family), shape_(shape) {}

  Layer read(std::size_t index) const {
    Layer layer{.width = settings_.number_of_layer("feed_forward_length", index, kLargestWidth)};
    const Count heads = settings_.number_of_layer("attention.head_count", index, kMostHeads);
    const Count kv_heads = settings_.number_of_layer("attention.head_count_kv", index, kMostHeads, heads);
    if (const auto form = recurrence_form_of(family_); form && is_recurrent(index, kv_heads, layer.width))
      layer.recurrence = recurrence(*form, heads);
    else if (heads > 0 && kv_heads > 0)
      layer.attention = attention(index, heads, kv_heads);
    return layer;
  }

 private:
  bool is_between_full_layers(std::string_view interval_key, std::size_t index) const {
    const Count usual = Settings({&family_}).number({"full_every"}, kMostLayers);
    return usual > 0 && (index + 1) % settings_.number({interval_key}, kMostLayers, usual) != 0;
  }

  bool is_recurrent(std::size_t index, Count kv_heads, Count width) const {
    if (settings_[{"attention.recurrent_layers"}].is_array())
      return settings_.number_of_layer("attention.recurrent_layers", index, 1) == 1;
    if (family_["full_every"].is_null()) return kv_heads == 0 && (width == 0 || !family_["one_part_each"].flag());
    return is_between_full_layers("full_attention_interval", index);
  }

  bool slides(std::size_t index) const {
    constexpr std::string_view kPattern = "attention.sliding_window_pattern";
    if (settings_[{kPattern}].is_array()) return settings_.number_of_layer(kPattern, index, 1) == 1;
    return is_between_full_layers(kPattern, index);
  }

  Recurrence recurrence(Recurrence::Form form, Count heads) const {
    const Count kernel = settings_.required({"ssm.conv_kernel"}, kLargestFactor);
    if (form == Recurrence::Form::kimi_delta) {
      const Count size = settings_.required({"kda.head_dim"}, kLargestHead);
      return {.form = form, .heads = heads, .head_size = size, .groups = heads, .state_size = size, .kernel = kernel};
    }
    const Count own_heads = settings_.required({"ssm.time_step_rank"}, kMostHeads);
    return {.form = form,
            .heads = own_heads,
            .head_size = settings_.required({"ssm.inner_size"}, kLargestWidth) / own_heads,
            .groups = settings_.required({"ssm.group_count"}, kMostHeads),
            .state_size = settings_.required({"ssm.state_size"}, kLargestHead),
            .kernel = kernel};
  }

  Attention attention(std::size_t index, Count heads, Count kv_heads) const {
    Attention attention{.form = attention_form_of(family_), .heads = heads, .kv_heads = kv_heads};
    attention.key_size = settings_.number({"attention.key_length"}, kLargestHead, shape_.hidden / heads);
    attention.value_size = settings_.number({"attention.value_length"}, kLargestHead, shape_.hidden / heads);
    attention.shares_cache =
        index + settings_.number({"attention.shared_kv_layers"}, kMostLayers) >= shape_.layers.size();
    const bool is_compressed = attention.form == Attention::Form::compressed;
    if (is_compressed || slides(index)) {
      attention.window =
          settings_.number_of_layer("attention.sliding_window", index, kLongestContext,
                                    Settings({&family_["defaults"]}).number({"attention_chunk_size"}, kLongestContext));
      attention.key_size = settings_.number({"attention.key_length_swa"}, kLargestHead, attention.key_size);
      attention.value_size = settings_.number({"attention.value_length_swa"}, kLargestHead, attention.value_size);
    }
    if (is_compressed)
      attention.compression = settings_.number_of_layer("attention.compress_ratios", index, kLargestFactor);
    if (has_indexer(index, attention))
      attention.indexer = {settings_.number({"attention.indexer.head_count"}, kMostHeads),
                           settings_.number({"attention.indexer.key_length"}, kLargestHead)};
    if (attention.form == Attention::Form::latent) read_latent(attention);
    return attention;
  }

  bool has_indexer(std::size_t index, const Attention& attention) const {
    // Where the file does not say, MiniMax M3 has no indexer in its leading dense layers.
    const bool is_usual = attention.form == Attention::Form::latent ||
                          index >= settings_.number({"leading_dense_block_count"}, kMostLayers);
    if (attention.form != Attention::Form::compressed)
      return settings_.number_of_layer("attention.indexer.types", index, 1, is_usual ? 1 : 0) == 1;
    return family_["kinds"][std::to_string(attention.compression)].string() == "compressed_sparse_attention";
  }

  void read_latent(Attention& attention) const {
    // Files from before llama.cpp had latent attention lack this key, and cache every head.
    if (settings_.number({"attention.key_length_mla"}, kLargestHead) == 0) {
      attention.form = Attention::Form::plain;
      return;
    }
    attention.latent_rank = settings_.required({"attention.kv_lora_rank"}, kLargestHidden);
    attention.rotary_size = settings_.required({"rope.dimension_count"}, kLargestHead);
  }

  const Settings& settings_;
  const Value& family_;
  const Shape& shape_;
};

Count vocabulary_of(const Gguf& gguf, Count hidden) {
  const Tensor* embeddings = util::find_named(gguf.tensors, "token_embd.weight");
  if (embeddings == nullptr) throw FormatError("it has no token embeddings, so it is not a whole model");
  if (embeddings->values / hidden > kLargestVocabulary) throw FormatError("its vocabulary is absurd");
  return embeddings->values / hidden;
}

// Returns the largest of the layers' values.
Count largest_of_layers(const Settings& settings, std::string_view key, const Shape& shape, Count most) {
  Count largest = 0;
  for (std::size_t i = 0; i < shape.layers.size(); ++i)
    largest = std::max(largest, settings.number_of_layer(key, i, most));
  return largest;
}

}  // namespace

Shape outline_of(const Gguf& gguf) {
  Shape shape{.type = gguf.settings["general.architecture"].string()};
  const Settings settings({&gguf.settings}, shape.type + ".");
  const Count blocks = settings.number({"block_count"}, kMostLayers);
  shape.prediction_layers = settings.number({"nextn_predict_layers"}, std::max<Count>(blocks, 1) - 1);
  shape.layers.resize(blocks - shape.prediction_layers);
  shape.longest_context = settings.number({"context_length"}, kLongestContext);
  return shape;
}

Shape shape_of(const Gguf& gguf, const Value& architectures) {
  Shape shape = outline_of(gguf);
  const Value& family = family_of_gguf(shape.type, architectures);
  const Settings settings({&gguf.settings}, shape.type + ".");
  settings.required({"block_count"}, kMostLayers);
  shape.hidden = settings.required({"embedding_length"}, kLargestHidden);
  shape.vocabulary = vocabulary_of(gguf, shape.hidden);
  shape.streams = settings.number({"hyper_connection.count"}, kLargestFactor);
  if (largest_of_layers(settings, "attention.head_count", shape, kMostHeads) == 0)
    throw FormatError(fmt::format("{}.attention.head_count is missing or zero", shape.type));
  Experts& experts = shape.experts;
  experts.count = settings.number({"expert_count"}, kMostExperts);
  experts.used = largest_of_layers(settings, "expert_used_count", shape, kMostExperts);
  experts.width = largest_of_layers(settings, "expert_feed_forward_length", shape, kLargestWidth);
  if (experts.width == 0) experts.width = largest_of_layers(settings, "feed_forward_length", shape, kLargestWidth);
  experts.latent = settings.number({"moe_latent_size", "expert_latent_length"}, kLargestHidden);

  std::set<std::string_view> routers;
  for (const Tensor& tensor : gguf.tensors)
    if (tensor.name.ends_with(".ffn_gate_inp.weight")) routers.insert(tensor.name);
  const GgufLayers reader(settings, family, shape);
  for (std::size_t i = 0; i < shape.layers.size(); ++i) {
    Layer& layer = shape.layers[i] = reader.read(i);
    layer.has_experts = routers.contains(fmt::format("blk.{}.ffn_gate_inp.weight", i));
    if (layer.has_experts && !family["dense_beside_experts"].flag()) layer.width = 0;
  }
  return shape;
}

}  // namespace gfxstack::model_files
