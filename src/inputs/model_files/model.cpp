#include "inputs/model_files/model.hpp"

#include <fmt/core.h>

#include <numeric>

#include "base/util/lists.hpp"
#include "base/util/text.hpp"
#include "inputs/model_files/checkpoint.hpp"
#include "inputs/model_files/gguf_shape.hpp"

namespace gfxstack::model_files {
namespace {

using util::Value;

std::optional<Count> layer_of(std::string_view name) {
  if (util::contains(name, "vision") || util::contains(name, "visual") || util::contains(name, "audio"))
    return std::nullopt;
  const std::vector<std::string_view> parts = util::split(name, ".");
  for (std::size_t i = 1; i < parts.size(); ++i)
    if (parts[i - 1] == "layers" || parts[i - 1] == "blk" || parts[i - 1] == "h") return util::parse_unsigned(parts[i]);
  return std::nullopt;
}

// Old checkpoints hold masks and tables that are made anew, and some a second copy of tied embeddings. Layers beyond
// the last predict further tokens, which only special engines do.
bool is_loaded(const Tensor& tensor, const Shape& shape) {
  for (const char* ending : {".attn.bias", ".attention.bias", ".masked_bias", ".inv_freq", ".position_ids"})
    if (tensor.name.ends_with(ending)) return false;
  return layer_of(tensor.name).value_or(0) < shape.layers.size() &&
         !(shape.tied && tensor.name.ends_with("lm_head.weight"));
}

bool is_parameter(const Tensor& tensor) {
  return !tensor.name.starts_with("rope_") && !tensor.name.ends_with("e_score_correction_bias") &&
         !util::contains(tensor.name, "exp_probs_b");
}

// Returns how many parameters they hold, if each value is one.
Count weigh(const std::vector<Tensor>& tensors, Model& model) {
  Weights& weights = model.stored.emplace(Weights{.layers = std::vector<double>(model.shape.layers.size())});
  Count values = 0;
  for (const Tensor& tensor : tensors) {
    if (!is_loaded(tensor, model.shape)) continue;
    const std::optional<Count> layer = layer_of(tensor.name);
    (layer ? weights.layers[*layer] : weights.outside_layers) += static_cast<double>(tensor.bytes);
    if (is_parameter(tensor)) values += tensor.values;
  }
  return values;
}

Model from_gguf(const Files& files, const std::string& name, const Value& architectures) {
  const Gguf gguf = read_gguf_parts(files, name);
  Model model{.shape = naming(name, [&] { return shape_of(gguf, architectures); }),
              .storage = {.is_quantised = true},
              .is_gguf = true};
  model.parameters = weigh(gguf.tensors, model);
  return model;
}

Model from_config(const Config& config, const std::vector<Tensor>& tensors) {
  const Count described = parameters_of(config.shape);
  Model model{.shape = config.shape, .storage = config.storage};
  model.parameters = described + config.other_parameters.value_or(0);
  const Count held = tensors.empty() ? 0 : weigh(tensors, model);
  if (tensors.empty() && !config.other_parameters) {
    throw util::Error("the model has a vision tower or another part whose size does not follow from its config.json",
                      "name the folder that also has its safetensors, or its name on Hugging Face");
  }
  if (tensors.empty() || config.storage.is_quantised) {
    if (!config.other_parameters) model.notes.emplace_back("only the text model is in the count of parameters");
  } else {
    if (config.other_parameters && std::max(held, model.parameters) - std::min(held, model.parameters) > held / 100)
      model.notes.push_back(
          fmt::format("its tensors hold {} values, but its configuration describes {}", held, model.parameters));
    model.parameters = held;
  }
  model.other_parameters = model.parameters - std::min(model.parameters, described);
  return model;
}

}  // namespace

double Weights::total() const { return std::accumulate(layers.begin(), layers.end(), outside_layers); }

Model read_model(const Files& files, const std::string& chosen, const Value& architectures) {
  const util::SourcePtr named = chosen.empty() ? nullptr : files.open(chosen);
  const std::string ending = util::lower(chosen);
  if (named && (ending.ends_with(".gguf") || named->head(kGgufMagic.size()) == kGgufMagic))
    return from_gguf(files, chosen, architectures);
  if (!named && !chosen.empty()) return from_gguf(files, choose_gguf(files, chosen), architectures);

  const bool names_weights = ending.ends_with(".safetensors") || ending.ends_with(".index.json");
  if (named && !names_weights && !ending.ends_with(".json"))
    throw util::Error("it is not a config.json, a safetensors file or a GGUF file");
  const std::string config_name = named && !names_weights ? chosen : std::string(kConfigName);
  const util::SourcePtr config_file = config_name == chosen ? named : files.open(config_name);
  if (!config_file && !named) return from_gguf(files, choose_gguf(files, ""), architectures);
  if (!config_file) {
    const std::size_t count = read_safetensors_parts(files, chosen).tensors.size();
    throw util::Error(fmt::format("it has {}, but no config.json beside it gives their architecture",
                                  util::count_of(count, "tensor")));
  }

  const Config config = naming(config_name, [&] { return read_config(read_document(*config_file), architectures); });
  const Checkpoint checkpoint =
      config_name == kConfigName ? read_safetensors_parts(files, names_weights ? chosen : "") : Checkpoint();
  Model model = from_config(config, checkpoint.tensors);
  util::append(model.notes, checkpoint.notes);
  return model;
}

}  // namespace gfxstack::model_files
