#include "inputs/model_files/config.hpp"

#include "base/util/error.hpp"
#include "base/util/lists.hpp"
#include "base/util/text.hpp"
#include "inputs/model_files/number_type.hpp"
#include "inputs/model_files/settings.hpp"
#include "inputs/model_files/vision.hpp"

namespace gfxstack::model_files {
namespace {

using util::FormatError;
using util::Value;

const Value& family_of(const std::string& type, const Value& architectures) {
  for (const auto& [name, family] : architectures.object())
    if (name == type || util::has(family["also"].strings(), type)) return family;
  throw not_understood(type);
}

Norm norm_named(const std::string& name) {
  if (name == "rms-f32") return Norm::rms_f32;
  if (name == "layer-f32") return Norm::layer_f32;
  return name == "layer" ? Norm::layer : Norm::rms;
}

void read_traits(const Settings& settings, const Value& family, Shape& shape) {
  shape.norm = norm_named(family["norm"].string());
  shape.norms = Settings({&family}).number({"norms"}, 8, 2);
  shape.parallel = family["parallel"].flag();
  shape.gated = family["gated"].is_null() || family["gated"].flag();
  shape.learned_positions = family["learned_positions"].flag();
  shape.joins_queries = family["joins_queries"].flag();
  shape.routes_in_f32 = family["routes_in_f32"].flag();
  shape.sinks = family["sinks"].flag();
  shape.fused_qkv = util::has(family["fused"].strings(), "qkv");
  shape.fused_gate_up = util::has(family["fused"].strings(), "gate_up");
  if (!family["qk_norm"].is_null() && (family["qk_norm_if"].is_null() || settings.flag(family["qk_norm_if"].string())))
    shape.qk_norm = family["qk_norm"].string() == "head" ? QkNorm::head : QkNorm::whole;
  for (const auto& [key, roles] : family["biases"].object())
    if (key == "always" || settings.flag(key)) util::append(shape.biases, roles.strings());
  shape.tied = settings.flag("tie_word_embeddings");
  shape.activation_by_hand =
      family["activation_by_hand"].flag() || settings[{"hidden_act", "activation_function"}].string() == "gelu_new";
  shape.caps_scores = !settings[{"attn_logit_softcapping"}].is_null();
  shape.caps_logits = !settings[{"final_logit_softcapping"}].is_null();
}

void read_attention(const Settings& settings, const Value& family, Shape& shape) {
  shape.heads = settings.required({"num_attention_heads", "n_head"}, kMostHeads);
  shape.kv_heads = settings.number({"num_key_value_heads"}, shape.heads, shape.heads);
  if (family["latent"].flag()) {
    shape.latent = {settings.number({"q_lora_rank"}, kLargestHidden),
                    settings.required({"kv_lora_rank"}, kLargestHidden),
                    settings.required({"qk_rope_head_dim"}, kLargestHead)};
    shape.key_size = settings.required({"qk_nope_head_dim"}, kLargestHead) + shape.latent.rotary_size;
    shape.value_size = settings.required({"v_head_dim"}, kLargestHead);
    shape.kv_heads = shape.heads;
  } else {
    shape.key_size = shape.value_size = settings.number({"head_dim"}, kLargestHead, shape.hidden / shape.heads);
    if (shape.key_size == 0) throw FormatError("it has more heads than hidden_size allows");
  }
}

void read_windows(const Settings& settings, const Value& family, Shape& shape) {
  const std::vector<std::string> kinds = settings[{"layer_types"}].strings();
  for (const std::string& kind : kinds)
    if (kind != "full_attention" && kind != "sliding_attention") throw not_understood(shape.type + " with " + kind);
  const bool is_late = family["slides"].string() == "late";
  shape.window = settings.number({"sliding_window"}, kLongestContext);
  if (shape.window == 0 || (is_late && !settings.flag("use_sliding_window"))) return;
  if (!kinds.empty()) {
    if (kinds.size() != shape.layers.size()) throw FormatError("layer_types does not have one item for each layer");
    for (std::size_t i = 0; i < kinds.size(); ++i) shape.layers[i].slides = kinds[i] == "sliding_attention";
  } else if (const Count usual = Settings({&family}).number({"full_every"}, kMostLayers); usual > 0) {
    alternate_windows(shape, settings.number({"sliding_window_pattern"}, kMostLayers, usual));
  } else if (!family["slides"].is_null()) {
    const Count first = is_late ? settings.number({"max_window_layers"}, kMostLayers) : 0;
    for (std::size_t i = first; i < shape.layers.size(); ++i) shape.layers[i].slides = true;
  }
}

void read_experts(const Settings& settings, const Value& family, Shape& shape) {
  Experts& experts = shape.experts;
  experts.count = settings.required({"num_local_experts", "num_experts", "n_routed_experts"}, kMostExperts);
  experts.used = settings.required({"num_experts_per_tok", "experts_per_token"}, experts.count);
  experts.width = settings.number({"moe_intermediate_size"}, kLargestWidth, shape.width);
  experts.shared_gate = family["shared_expert_gate"].flag();
  if (experts.shared_gate) experts.shared_width = settings.required({"shared_expert_intermediate_size"}, kLargestWidth);
  if (!family["defaults"]["n_shared_experts"].is_null())
    experts.shared_width = experts.width * settings.number({"n_shared_experts"}, experts.count);

  const Count step = settings.number({"decoder_sparse_step"}, kMostLayers, 1);
  for (std::size_t i = settings.number({"first_k_dense_replace"}, kMostLayers); i < shape.layers.size(); ++i)
    shape.layers[i].has_experts = (i + 1) % step == 0;
  for (const Value& index : settings[{"mlp_only_layers"}].array())
    if (static_cast<Count>(index.integer()) < shape.layers.size())
      shape.layers[static_cast<std::size_t>(index.integer())].has_experts = false;
}

Shape shape_from(const Settings& settings, const Value& family, const std::string& type) {
  Shape shape{.type = type};
  read_traits(settings, family, shape);
  shape.layers.resize(settings.required({"num_hidden_layers", "n_layer"}, kMostLayers));
  shape.hidden = settings.required({"hidden_size", "n_embd"}, kLargestHidden);
  shape.width = shape.learned_positions ? settings.number({"n_inner"}, kLargestWidth, 4 * shape.hidden)
                                        : settings.required({"intermediate_size"}, kLargestWidth);
  shape.vocabulary = settings.required({"vocab_size"}, kLargestVocabulary);
  shape.longest_context = settings.number({"max_position_embeddings", "n_positions"}, kLongestContext);
  read_attention(settings, family, shape);
  read_windows(settings, family, shape);
  if (family["experts"].flag()) read_experts(settings, family, shape);
  return shape;
}

// With a 16-bit scale for each group, and perhaps a zero point.
double grouped_bytes(const Value& table, bool has_zero_points) {
  const double bytes = static_cast<double>(Settings({&table}).required({"bits", "w_bit", "num_bits"}, 16)) / 8;
  const std::int64_t group = Settings({&table})[{"group_size", "q_group_size"}].integer();
  return bytes + (group > 0 ? (2 + (has_zero_points ? bytes : 0)) / static_cast<double>(group) : 0);
}

std::optional<double> quantised_bytes(const std::string& method, const Value& table) {
  if (method == "gptq" || method == "awq") return grouped_bytes(table, true);
  if (method == "fp8" || method == "fbgemm_fp8") return 1;
  if (method == "mxfp4") return number_type("mxfp4").bytes_each();
  if (method == "bitsandbytes" && !table["load_in_4bit"].flag()) return 1;
  if (method == "bitsandbytes")
    return table["bnb_4bit_use_double_quant"].flag() ? number_type("nf4").bytes_each() : 0.5 + 4.0 / 64;
  if (const Value::Object& groups = table["config_groups"].object(); groups.size() == 1)
    return grouped_bytes(groups[0].second["weights"], false);
  return std::nullopt;
}

Storage storage_from(const Settings& settings, const Shape& shape) {
  const std::string& type = settings[{"dtype", "torch_dtype"}].string();
  Storage storage{.name = type.empty() ? "bfloat16" : type, .bytes_each = type == "float32" ? 4.0 : 2.0};
  const Value& table = settings[{"quantization_config"}];
  if (table.is_null()) return storage;
  storage.name = util::lower(table["quant_method"].string());
  storage.is_quantised = true;
  storage.matrix_bytes_each = quantised_bytes(storage.name, table);
  storage.experts_only = storage.name == "mxfp4";
  storage.skipped = SkippedModules(table, shape);
  return storage;
}

}  // namespace

Config read_config(const Value& config, const Value& architectures) {
  if (!config.is_object() || !config["model_type"].is_string())
    throw FormatError("it has no model_type, so it is not the configuration of a transformers model");
  const bool is_nested = !config["text_config"].is_null();
  const Value& text = is_nested ? config["text_config"] : config;
  std::string type = text["model_type"].string();
  if (type.empty()) type = config["model_type"].string() + "_text";
  const Value& family = family_of(type, architectures);
  std::vector<const Value*> tables{&text, &family["defaults"]};
  if (is_nested) tables.push_back(&family["nested"]);

  Config result{shape_from(Settings(tables), family, type)};
  result.storage = storage_from(Settings({&config, &text}), result.shape);
  if (is_nested && !config["tie_word_embeddings"].is_null())
    result.shape.tied = Settings({&config}).flag("tie_word_embeddings");
  result.other_parameters =
      is_nested || !config["vision_config"].is_null() ? vision_parameters(config, result.shape.hidden) : Count{0};
  return result;
}

}  // namespace gfxstack::model_files
