#include "inputs/model_files/config_layers.hpp"

#include "base/util/text.hpp"
#include "inputs/model_files/family.hpp"
#include "inputs/model_files/layer_kinds.hpp"

namespace gfxstack::model_files {
namespace {

using util::FormatError;
using util::Value;

void read_head_sizes(const Settings& settings, Count hidden, Attention& attention) {
  attention.heads = settings.required({"num_attention_heads", "n_head"}, kMostHeads);
  attention.kv_heads = settings.number({"num_key_value_heads"}, attention.heads, attention.heads);
  if (attention.form != Attention::Form::plain) attention.query_rank = settings.number({"q_lora_rank"}, kLargestHidden);
  if (attention.form == Attention::Form::latent) {
    attention.latent_rank = settings.required({"kv_lora_rank"}, kLargestHidden);
    attention.rotary_size = settings.required({"qk_rope_head_dim"}, kLargestHead);
    attention.key_size = settings.required({"qk_nope_head_dim"}, kLargestHead) + attention.rotary_size;
    attention.value_size = settings.required({"v_head_dim"}, kLargestHead);
    attention.kv_heads = attention.heads;
    return;
  }
  attention.key_size = settings.number({"head_dim"}, kLargestHead, hidden / attention.heads);
  attention.value_size = settings.number({"v_head_dim"}, kLargestHead, attention.key_size);
  if (attention.key_size == 0) throw FormatError("it has more heads than hidden_size allows");
  if (attention.form != Attention::Form::compressed) return;
  attention.output_groups = settings.required({"o_groups"}, attention.heads);
  attention.output_rank = settings.required({"o_lora_rank"}, kLargestHidden);
}

// Sets what follows from the layer's kind. Returns false for a kind that is not attention that we know.
bool read_reach(const Settings& settings, const Value& family, const LayerKind& kind, Attention& attention) {
  const bool is_compressed = attention.form == Attention::Form::compressed;
  const bool is_sparse =
      kind.name == "sparse_attention" || (is_compressed && kind.name == "compressed_sparse_attention");
  const bool is_switched_off = family["slides"].string() == "late" && !settings.flag("use_sliding_window");
  if (is_compressed || (kind.name == "sliding_attention" && !is_switched_off))
    attention.window = settings.number({"sliding_window"}, kLongestContext);
  if (kind.name == "chunked_attention") attention.window = settings.number({"attention_chunk_size"}, kLongestContext);
  if (is_sparse && kind.has_own_indexer)
    attention.indexer = {settings.required({"index_n_heads"}, kMostHeads),
                         settings.required({"index_head_dim"}, kLargestHead)};
  if (is_compressed)
    attention.compression = Settings({&settings[{"compress_rates"}]}).number({kind.name}, kLargestFactor);
  return is_sparse || attention.compression > 0 ||
         util::matches_any({"full_attention", "sliding_attention", "chunked_attention"}, kind.name);
}

Attention attention_from(const Settings& settings, const Value& family, const LayerKind& kind, const Shape& shape) {
  Attention attention{.form = attention_form_of(family)};
  read_head_sizes(settings, shape.hidden, attention);
  if (!read_reach(settings, family, kind, attention)) throw NotUnderstood(shape.type + " with " + kind.name);
  const bool slides = kind.name == "sliding_attention";
  if (slides) attention.kv_heads *= Settings({&family}).number({"sliding_kv_factor"}, kLargestFactor, 1);
  attention.sinks = family["sinks"].string() == "all" || (slides && family["sinks"].string() == "sliding");
  attention.values_from_keys = !slides && settings.flag("attention_k_eq_v");
  if (const std::string& gate = family["output_gate"].string(); !gate.empty() || settings.flag("mla_use_output_gate"))
    attention.gate = gate == "head" ? OutputGate::head : OutputGate::whole;
  return attention;
}

Recurrence recurrence_from(const Settings& settings, Recurrence::Form form) {
  Recurrence recurrence{.form = form};
  recurrence.heads = settings.required({"linear_num_value_heads"}, kMostHeads);
  recurrence.head_size = settings.required({"linear_value_head_dim"}, kLargestHead);
  recurrence.groups = settings.number({"linear_num_key_heads"}, kMostHeads, recurrence.heads);
  recurrence.state_size = settings.number({"linear_key_head_dim"}, kLargestHead, recurrence.head_size);
  recurrence.kernel = settings.required({"linear_conv_kernel_dim"}, kLargestFactor);
  recurrence.full_rank_gate = settings.flag("use_full_rank_gate");
  return recurrence;
}

Count dense_width(const Settings& settings, const Shape& shape) {
  return shape.learned_positions ? settings.number({"n_inner"}, kLargestWidth, 4 * shape.hidden)
                                 : settings.required({"intermediate_size"}, kLargestWidth);
}

Layer layer_from(const Settings& settings, const Value& family, const LayerKind& kind, const Shape& shape) {
  const Settings traits({&family});
  Layer layer{.has_experts = kind.has_experts, .norms = traits.number({"norms"}, 8, 2)};
  const bool is_one_part = family["one_part_each"].flag();
  if (const auto form = recurrence_form_of(family); form && kind.name == "linear_attention")
    layer.recurrence = recurrence_from(settings, *form);
  else if (!is_one_part || (kind.name != "mlp" && kind.name != "moe"))
    layer.attention = attention_from(settings, family, kind, shape);
  if (is_one_part ? kind.name == "mlp" : !kind.has_experts || family["dense_beside_experts"].flag())
    layer.width = dense_width(settings, shape);
  if (kind.has_experts) layer.norms += traits.number({"expert_norms"}, 8);
  if (shape.layer_input_size > 0) ++layer.norms;
  return layer;
}

// Applies an item of block_configs, with which NVIDIA's architecture search narrows or removes a layer's parts.
void apply_block_config(const Value& block, const Shape& shape, Layer& layer) {
  constexpr Count kWidthStep = 256;
  const Settings attention({&block["attention"]});
  if (attention.flag("replace_with_linear") || block["ffn"]["replace_with_linear"].flag())
    throw NotUnderstood(shape.type + " with replace_with_linear");
  if (attention.flag("no_op")) layer.attention.reset();
  if (auto& kept = layer.attention) {
    kept->kv_heads = kept->heads / attention.required({"n_heads_in_group"}, kept->heads);
    kept->window = attention.number({"window_length"}, kLongestContext);
  }
  const double width =
      block["ffn"]["no_op"].flag() ? 0 : 2 * block["ffn"]["ffn_mult"].real() * static_cast<double>(shape.hidden) / 3;
  if (width < 0 || width > kLargestWidth) throw FormatError("ffn_mult is absurd");
  layer.width = (static_cast<Count>(width) + kWidthStep - 1) / kWidthStep * kWidthStep;
  layer.norms = (layer.attention ? 1U : 0U) + (layer.width > 0 ? 1U : 0U);
}

// Returns the sizes in which one layer differs from the rest of the configuration.
Value own_sizes(const Value& family, const Value& text, const LayerKind& kind, std::size_t index) {
  if (text["per_layer_config"].is_null()) return renamed_keys(family["keys_of"][kind.name], text, family["defaults"]);
  for (const auto& [number, sizes] : text["per_layer_config"].object())
    if (util::parse_unsigned(number) == index) return sizes;
  return {};
}

}  // namespace

std::vector<Layer> read_layers(const Settings& settings, const Value& family, const Value& text, const Shape& shape) {
  const std::vector<LayerKind> kinds = layer_kinds(settings, family);
  const Count sharing = settings.number({"num_kv_shared_layers"}, kinds.size());
  const Value::Array& blocks = text["block_configs"].array();
  if (family["block_configs"].flag() && blocks.size() != kinds.size())
    throw FormatError("block_configs does not have one item for each layer");
  std::vector<Layer> layers;
  for (std::size_t i = 0; i < kinds.size(); ++i) {
    Value own = own_sizes(family, text, kinds[i], i);
    // Such a model has no width of its own, and its block gives the real one.
    if (family["block_configs"].flag()) own = Value::Object{{"intermediate_size", 1}};
    Layer layer = layer_from(settings.under(own), family, kinds[i], shape);
    if (family["block_configs"].flag()) apply_block_config(blocks[i], shape, layer);
    if (layer.attention && i + sharing >= kinds.size()) {
      layer.attention->shares_cache = true;
      if (settings.flag("use_double_wide_mlp")) layer.width *= 2;
    }
    layers.push_back(layer);
  }
  return layers;
}

}  // namespace gfxstack::model_files
