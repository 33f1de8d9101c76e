#include "inputs/model_files/weights.hpp"

#include <algorithm>
#include <numeric>

#include "base/util/text.hpp"
#include "inputs/model_files/parameters.hpp"

namespace gfxstack::model_files {
namespace {

bool has_any_part(std::string_view name, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(parts, [&](std::string_view part) { return util::contains(name, part); });
}

bool is_in_tower(std::string_view name) { return has_any_part(name, {"vision", "visual", "audio", "projector"}); }

std::optional<Count> layer_of(std::string_view name) {
  if (is_in_tower(name)) return std::nullopt;
  const std::vector<std::string_view> parts = util::split(name, ".");
  for (std::size_t i = 1; i < parts.size(); ++i)
    if (parts[i - 1] == "layers" || parts[i - 1] == "blk" || parts[i - 1] == "h") return util::parse_unsigned(parts[i]);
  return std::nullopt;
}

// Old checkpoints hold masks and tables that are made anew, and some hold a second copy of tied embeddings. Modules
// named mtp, and layers beyond the last, predict further tokens, which engines do only on request.
bool is_loaded(const Tensor& tensor, const Shape& shape) {
  for (const char* ending : {".attn.bias", ".attention.bias", ".masked_bias", ".inv_freq", ".position_ids"})
    if (tensor.name.ends_with(ending)) return false;
  if (tensor.name.starts_with("mtp") || util::contains(tensor.name, ".mtp")) return false;
  return (shape.layers.empty() || layer_of(tensor.name).value_or(0) < shape.layers.size()) &&
         !(shape.tied && tensor.name.ends_with("lm_head.weight"));
}

bool is_parameter(const Tensor& tensor) {
  return !tensor.name.starts_with("rope_") &&
         !has_any_part(tensor.name, {"e_score_correction_bias", "exp_probs_b", "tid2eid", "layer_scalar"});
}

double& place_outside_layers(const std::string& name, Weights& weights) {
  if (is_in_tower(name)) return weights.tower;
  if (has_any_part(name, {"per_layer_token_embd", "embed_tokens_per_layer", "position_embd", "wpe."}))
    return weights.lookups;
  if (has_any_part(name, {"token_embd.", "embed_tokens.", "embeddings.", "embed_in.", "embed.", "wte."}))
    return weights.embeddings;
  const bool is_head =
      name == "output.weight" || name == "head.weight" || has_any_part(name, {"lm_head.", "embed_out."});
  return is_head ? weights.head : weights.rest;
}

}  // namespace

double Weights::total() const { return std::accumulate(layers.begin(), layers.end(), outside_layers()); }

void Weights::scale(double factor) {
  for (double* part : {&embeddings, &lookups, &head, &tower, &rest}) *part *= factor;
  for (double& layer : layers) layer *= factor;
  for (double& layer : experts) layer *= factor;
}

Weighed weigh(const std::vector<Tensor>& tensors, const Shape& shape) {
  Weighed result;
  Weights& weights = result.weights;
  weights.layers = weights.experts = std::vector<double>(shape.layers.size());
  for (const Tensor& tensor : tensors) {
    if (!is_loaded(tensor, shape)) continue;
    if (is_parameter(tensor)) result.values += tensor.values;
    const auto bytes = static_cast<double>(tensor.bytes);
    const std::optional<Count> layer = shape.layers.empty() ? std::nullopt : layer_of(tensor.name);
    (layer ? weights.layers[*layer] : place_outside_layers(tensor.name, weights)) += bytes;
    if (layer && has_any_part(tensor.name, {".experts.", "_exps.", ".moe.up_", ".moe.gate_proj", ".moe.down_"})) {
      weights.experts[*layer] += bytes;
    } else if (layer && !tensor.type.empty()) {
      Count& largest = weights.largest_matrix[std::string(tensor.type)];
      largest = std::max(largest, tensor.values);
    }
  }
  return result;
}

Weights worked_out(const Shape& shape, Count tower_parameters, const Precisions& precisions) {
  const auto plain = [&](Count parameters) { return static_cast<double>(parameters) * precisions.plain(); };
  const Count table = shape.vocabulary * shape.hidden;
  Weights weights{.embeddings = plain(table),
                  .lookups = plain(parameters_in_lookups(shape)),
                  .head = shape.tied ? 0 : static_cast<double>(table) * precisions.of_head(),
                  .tower = plain(tower_parameters),
                  .rest = plain(remaining_parameters(shape))};
  for (const Layer& layer : shape.layers) {
    double total = plain(parameters_of(shape, layer));
    double experts = 0;
    for (const Matrix& matrix : matrices_of(shape, layer)) {
      const double bytes = static_cast<double>(matrix.parameters()) * precisions.of(weights.layers.size(), matrix);
      total += bytes - plain(matrix.parameters());
      if (matrix.part == Part::expert) experts += bytes;
    }
    weights.layers.push_back(total);
    weights.experts.push_back(experts);
  }
  return weights;
}

}  // namespace gfxstack::model_files
