#include "inputs/model_files/model.hpp"

#include <fmt/core.h>

#include "base/util/lists.hpp"
#include "base/util/text.hpp"
#include "inputs/model_files/checkpoint.hpp"
#include "inputs/model_files/gguf_shape.hpp"
#include "inputs/model_files/parameters.hpp"

namespace gfxstack::model_files {
namespace {

using util::Value;

// Takes the weights and the count of parameters from the tensors.
void take_tensors(const std::vector<Tensor>& tensors, Model& model) {
  Weighed weighed = weigh(tensors, model.shape);
  if (!model.not_understood.empty() && weighed.weights.total() == 0)
    throw util::Error(model.not_understood + ", and there are no tensors to weigh",
                      "name the folder that also has its weights, or its name on Hugging Face, to get their size");
  model.parameters = weighed.values;
  model.stored = std::move(weighed.weights);
}

Model from_gguf(const Files& files, const std::string& name, const Knowledge& knowledge) {
  const Gguf gguf = read_gguf_parts(files, name);
  Model model;
  model.is_gguf = model.storage.is_quantised = true;
  try {
    model.shape = naming(name, [&] { return shape_of(gguf, knowledge.architectures); });
  } catch (const NotUnderstood& error) {
    model.shape = outline_of(gguf);
    model.not_understood = error.what();
  }
  take_tensors(gguf.tensors, model);
  return model;
}

Model from_config(const Config& config, const std::vector<Tensor>& tensors) {
  Model model{.shape = config.shape, .storage = config.storage, .not_understood = config.not_understood};
  if (!tensors.empty() || !model.not_understood.empty()) take_tensors(tensors, model);
  if (!model.not_understood.empty()) {
    if (model.storage.is_quantised) model.notes.emplace_back("several packed weights may count as one parameter");
    return model;
  }
  const Count text = parameters_of(config.shape);
  const Count described = text + config.other_parameters.value_or(0);
  const Count held = model.parameters;
  model.lacks_tower = tensors.empty() && !config.other_parameters;
  if (tensors.empty() || config.storage.is_quantised) {
    model.parameters = described;
    if (!config.other_parameters) model.notes.emplace_back("only the text model is in the count of parameters");
  } else if (config.other_parameters && std::max(held, described) - std::min(held, described) > held / 100) {
    model.notes.push_back(
        fmt::format("its tensors hold {} values, but its configuration describes {}", held, described));
  }
  model.other_parameters = model.parameters - std::min(model.parameters, text);
  return model;
}

// Older checkpoints of Model Optimizer describe their quantisation only in a file of its own.
Value quantization_beside(const Files& files, const Value& config) {
  const std::string name = "hf_quant_config.json";
  const util::SourcePtr file =
      config.is_object() && config["quantization_config"].is_null() ? files.open(name) : nullptr;
  if (!file) return {};
  return naming(name, [&] {
    Value table = read_document(*file)["quantization"];
    if (!table.is_object()) throw util::FormatError("it has no table named quantization");
    // Such a file may describe only the cache.
    return table["quant_algo"].is_null() ? Value() : table;
  });
}

}  // namespace

Model read_model(const Files& files, const std::string& chosen, const Knowledge& knowledge) {
  const util::SourcePtr named = chosen.empty() ? nullptr : files.open(chosen);
  const std::string ending = util::lower(chosen);
  if (named && (ending.ends_with(".gguf") || named->head(kGgufMagic.size()) == kGgufMagic))
    return from_gguf(files, chosen, knowledge);
  if (!named && !chosen.empty()) return from_gguf(files, choose_gguf(files, chosen), knowledge);

  const bool names_weights = ending.ends_with(".safetensors") || ending.ends_with(".index.json");
  if (named && !names_weights && !ending.ends_with(".json"))
    throw util::Error("it is not a config.json, a safetensors file or a GGUF file");
  const std::string config_name = named && !names_weights ? chosen : std::string(kConfigName);
  const util::SourcePtr config_file = config_name == chosen ? named : files.open(config_name);
  if (!config_file && !named) return from_gguf(files, choose_gguf(files, ""), knowledge);
  if (!config_file) {
    const std::size_t count = read_safetensors_parts(files, chosen).tensors.size();
    throw util::Error(fmt::format("it has {}, but no config.json beside it gives their architecture",
                                  util::count_of(count, "tensor")));
  }

  const Value document = naming(config_name, [&] { return read_document(*config_file); });
  const Value quantization = config_name == kConfigName ? quantization_beside(files, document) : Value();
  const Config config = naming(config_name, [&] { return read_config(document, quantization, knowledge); });
  const Checkpoint checkpoint =
      config_name == kConfigName ? read_safetensors_parts(files, names_weights ? chosen : "") : Checkpoint();
  Model model = from_config(config, checkpoint.tensors);
  util::append(model.notes, checkpoint.notes);
  return model;
}

}  // namespace gfxstack::model_files
