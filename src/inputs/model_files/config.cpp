#include "inputs/model_files/config.hpp"

#include "base/util/lists.hpp"
#include "inputs/model_files/config_layers.hpp"
#include "inputs/model_files/family.hpp"
#include "inputs/model_files/vision.hpp"

namespace gfxstack::model_files {
namespace {

using util::FormatError;
using util::Value;

QkNorm qk_norm_named(const std::string& name) {
  if (name == "unweighted") return QkNorm::unweighted;
  return name == "head" ? QkNorm::head : QkNorm::whole;
}

Norm norm_named(const std::string& name) {
  if (name == "rms-f32") return Norm::rms_f32;
  if (name == "layer-f32") return Norm::layer_f32;
  return name == "layer" ? Norm::layer : Norm::rms;
}

void read_traits(const Settings& settings, const Value& family, Shape& shape) {
  shape.norm = norm_named(family["norm"].string());
  shape.parallel = family["parallel"].flag();
  shape.gated = family["gated"].is_null() || family["gated"].flag();
  shape.learned_positions = family["learned_positions"].flag();
  shape.joins_queries = family["joins_queries"].flag();
  shape.runs_every_expert = family["runs_every_expert"].flag();
  shape.routes_in_f32 = family["routes_in_f32"].flag();
  shape.transformers_expands_cache = family["transformers_expands_cache"].flag();
  shape.fused_qkv = util::has(family["fused"].strings(), "qkv");
  shape.fused_gate_up = util::has(family["fused"].strings(), "gate_up");
  if (!family["qk_norm"].is_null() && (family["qk_norm_if"].is_null() || settings.flag(family["qk_norm_if"].string())))
    shape.qk_norm = qk_norm_named(family["qk_norm"].string());
  for (const auto& [key, roles] : family["biases"].object())
    if (key == "always" || settings.flag(key)) util::append(shape.biases, roles.strings());
  shape.tied = settings.flag("tie_word_embeddings");
  shape.activation_by_hand =
      family["activation_by_hand"].flag() || settings[{"hidden_act", "activation_function"}].string() == "gelu_new";
  shape.caps_scores = !settings[{"attn_logit_softcapping"}].is_null();
  shape.caps_logits = !settings[{"final_logit_softcapping"}].is_null();
}

Experts experts_from(const Settings& settings, const Value& family) {
  Experts experts;
  experts.count = settings.required({"num_local_experts", "num_experts", "n_routed_experts"}, kMostExperts);
  experts.used = settings.required({"num_experts_per_tok", "experts_per_token"}, experts.count);
  experts.width = settings.number({"moe_intermediate_size"}, kLargestWidth);
  if (experts.width == 0) experts.width = settings.required({"intermediate_size"}, kLargestWidth);
  experts.latent = settings.number({"moe_latent_size"}, kLargestHidden);
  experts.scales = family["expert_scales"].flag();
  const std::string& shared = family["shared_expert"].string();
  experts.shared_gate = shared == "gated";
  if (shared == "counted") experts.shared_width = experts.width * settings.number({"n_shared_experts"}, experts.count);
  if (shared == "gated" || shared == "sized")
    experts.shared_width = settings.required({"shared_expert_intermediate_size"}, kLargestWidth);
  return experts;
}

Shape shape_from(const Settings& settings, const Value& family, const Value& text, const std::string& type) {
  Shape shape{.type = type};
  read_traits(settings, family, shape);
  shape.hidden = settings.required({"hidden_size", "n_embd"}, kLargestHidden);
  shape.vocabulary = settings.required({"vocab_size"}, kLargestVocabulary);
  shape.longest_context = settings.number({"max_position_embeddings", "n_positions"}, kLongestContext);
  shape.streams = settings.number({"hc_mult"}, kLargestFactor);
  shape.layer_input_size = settings.number({"hidden_size_per_layer_input"}, kLargestHead);
  shape.layer_input_vocabulary = settings.number({"vocab_size_per_layer_input"}, kLargestVocabulary);
  shape.layers = read_layers(settings, family, text, shape);
  if (std::ranges::any_of(shape.layers, &Layer::has_experts)) shape.experts = experts_from(settings, family);
  return shape;
}

Config described(const Value& config, const Value& text, const std::string& type, const Value& quantization,
                 const Knowledge& knowledge) {
  const bool is_nested = &text != &config;
  const Value& family = family_of_checkpoint(type, knowledge.architectures);
  const Value renamed = renamed_keys(family["keys"], text, family["defaults"]);
  std::vector<const Value*> tables{&renamed, &text, &family["defaults"]};
  if (is_nested) tables.push_back(&family["nested"]);

  Config result{shape_from(Settings(tables), family, text, type)};
  result.storage = read_storage(Settings({&config, &text}), quantization,
                                module_names(knowledge.module_names, family["modules"]), result.shape.layers.size());
  if (is_nested && !config["tie_word_embeddings"].is_null())
    result.shape.tied = Settings({&config}).flag("tie_word_embeddings");
  result.other_parameters = is_nested || !config["vision_config"].is_null()
                                ? vision_parameters(config, result.shape.hidden, knowledge.towers)
                                : Count{0};
  return result;
}

}  // namespace

Config read_config(const Value& config, const Value& quantization, const Knowledge& knowledge) {
  if (!config.is_object() || !config["model_type"].is_string())
    throw FormatError("it has no model_type, so it is not the configuration of a transformers model");
  const Value& text = config["text_config"].is_null() ? config : config["text_config"];
  std::string type = text["model_type"].string();
  if (type.empty()) type = config["model_type"].string() + "_text";
  const Value& own = Settings({&config, &text})[{"quantization_config"}];
  const Value& table = own.is_null() ? quantization : own;
  try {
    // Model Optimizer may put its settings one level down.
    return described(config, text, type, table["quantization"].is_object() ? table["quantization"] : table, knowledge);
  } catch (const NotUnderstood& error) {
    Config result;
    result.shape.type = type;
    if (text["num_hidden_layers"].is_integer())
      result.shape.layers.resize(Settings({&text}).number({"num_hidden_layers"}, kMostLayers));
    result.storage.is_quantised = !table.is_null();
    result.not_understood = error.what();
    return result;
  }
}

}  // namespace gfxstack::model_files
