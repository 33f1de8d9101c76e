#include "commands/fit/weights.hpp"

#include "commands/fit/estimate.hpp"
#include "inputs/model_files/number_type.hpp"

namespace gfxstack::fit {
namespace {

using model_files::Model;
using model_files::Weights;

Weights worked_out(const Model& model, double matrix_bytes, double plain_bytes, bool experts_only,
                   const model_files::SkippedModules& skipped = {}) {
  const model_files::Shape& shape = model.shape;
  Weights weights{.outside_layers = real(parameters_outside_layers(shape) + model.other_parameters) * plain_bytes};
  for (const model_files::Layer& layer : shape.layers) {
    Count quantised = 0;
    for (const model_files::Matrix& matrix : matrices_of(shape, layer))
      if (!matrix.is_router() && (matrix.is_expert || !experts_only) &&
          !skipped.has(weights.layers.size(), layer, matrix))
        quantised += matrix.parameters();
    weights.layers.push_back(real(quantised) * matrix_bytes +
                             real(parameters_of(shape, layer) - quantised) * plain_bytes);
  }
  return weights;
}

}  // namespace

Weights stored_weights(const Model& model) {
  if (model.stored) return *model.stored;
  const model_files::Storage& storage = model.storage;
  if (storage.is_quantised && !storage.matrix_bytes_each)
    throw util::Error("the quantisation '" + storage.name + "' is not understood, and there are no tensors to weigh",
                      "name the whole model, or say what it resembles with --weights");
  if (!storage.skipped.not_understood().empty())
    throw util::Error("which weights are quantised is not understood, because of '" + storage.skipped.not_understood() +
                          "' in quantization_config, and there are no tensors to weigh",
                      "name the whole model, or say what it resembles with --weights");
  return worked_out(model, storage.matrix_bytes_each.value_or(storage.bytes_each), storage.bytes_each,
                    storage.experts_only, storage.skipped);
}

Weights converted_weights(const Model& model, const std::string& type, double plain_bytes) {
  const double bytes = model_files::number_type(type).bytes_each();
  if (!model.is_gguf) return worked_out(model, bytes, type == "nf4" || type == "fp8" ? plain_bytes : bytes, false);
  Weights weights = stored_weights(model);
  const double scale = real(model.parameters) * bytes / std::max(weights.total(), 1.0);
  weights.outside_layers *= scale;
  for (double& layer : weights.layers) layer *= scale;
  return weights;
}

}  // namespace gfxstack::fit
