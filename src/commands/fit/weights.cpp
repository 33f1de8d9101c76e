#include "commands/fit/weights.hpp"

#include "base/util/text.hpp"
#include "commands/fit/estimate.hpp"
#include "inputs/model_files/number_type.hpp"

namespace gfxstack::fit {
namespace {

using model_files::Model;
using model_files::Weights;

Weights stored_weights(const Model& model) {
  if (model.stored) return *model.stored;
  if (!model.storage.precisions)
    throw util::Error(
        "the quantisation '" + model.storage.name + "' is not understood, and there are no tensors to weigh",
        "name the whole model, or say what it resembles with --weights");
  return worked_out(model.shape, model.other_parameters, *model.storage.precisions);
}

// Quantisers other than llama.cpp's leave all but the layers' matrices at `plain_bytes` each.
Weights converted_weights(const Model& model, const std::string& type, double plain_bytes) {
  const double bytes = model_files::number_type(type).bytes_each();
  Weights weights;
  if (model.is_gguf || !model.not_understood.empty()) {
    weights = stored_weights(model);
    weights.scale(real(model.parameters) * bytes / std::max(weights.total(), 1.0));
  } else {
    const double plain = type == "nf4" || type == "fp8" ? plain_bytes : bytes;
    weights = worked_out(model.shape, model.other_parameters, model_files::Precisions({plain, bytes, bytes}));
  }
  Count widest = model.shape.hidden;
  for (const model_files::Layer& layer : model.shape.layers) widest = std::max(widest, layer.width);
  weights.largest_matrix = {{type, widest * model.shape.hidden}};
  return weights;
}

}  // namespace

std::string conversion_of(const Model& model, const Job& job) {
  // vLLM loads a float32 checkpoint in 16 bits.
  if (job.engine == Engine::vllm && job.weight_type.empty() && model.storage.name == "float32") return "bf16";
  if (!job.trains()) return job.weight_type;
  if (job.mode == Mode::qlora) return "nf4";
  if (job.mode == Mode::lora && model.storage.is_quantised) return "";
  return job.precision == "f32" ? "f32" : "bf16";
}

Weights weights_for(const Model& model, const Job& job) {
  const std::string type = conversion_of(model, job);
  return type.empty() ? stored_weights(model)
                      : converted_weights(model, type, job.precision == "f32" ? kFloatBytes : kHalfBytes);
}

std::string missing_weights(const Model& model, const Job& job) {
  // llama.cpp loads a vision tower only from a file of its own, and on request.
  if (model.lacks_tower && job.engine != Engine::llama_cpp)
    return "the size of its vision or audio tower does not follow from its config.json, and there are no tensors to "
           "weigh";
  const auto& precisions = model.storage.precisions;
  if (model.stored || !precisions || precisions->not_understood().empty() || !conversion_of(model, job).empty())
    return "";
  return "'" + util::one_line(precisions->not_understood(), 80) +
         "' in its quantization_config is not understood, and there are no tensors to weigh";
}

}  // namespace gfxstack::fit
