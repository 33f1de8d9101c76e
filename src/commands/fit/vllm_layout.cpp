#include "commands/fit/vllm_layout.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "base/util/text.hpp"

namespace gfxstack::fit {
namespace {

using model_files::Part;

constexpr Count kVocabularyPadding = 64;
constexpr Count kFinestExpertBlock = 32;

// A size that vLLM divides among GPUs.
struct Division {
  Count size = 0;
  const char* unit = "";
  Count gpus = 1;
  Count block = 1;  // Each GPU's share must be a multiple of this.
};

// Returns how many neighbouring weights of that matrix share a scale.
Count block_of(const Question& question, std::size_t layer, const model_files::Matrix& matrix) {
  const model_files::Storage& storage = question.model.storage;
  const bool is_plain = storage.precisions && storage.precisions->of(layer, matrix) == storage.precisions->plain();
  return is_plain || !question.job.weight_type.empty() ? 1 : std::max<Count>(storage.block, 1);
}

std::vector<Division> divisions_of(const Question& question, std::size_t index, const VllmLayout& layout) {
  const model_files::Layer& layer = question.model.shape.layers[index];
  const Count tensor = layout.tensor;
  const model_files::Experts& experts = question.model.shape.experts;
  const auto block = [&](Part part, const char* role) { return block_of(question, index, {part, {role}}); };
  std::vector<Division> divisions;
  if (const auto& attention = layer.attention) {
    divisions.push_back({attention->heads, "attention heads", tensor});
    divisions.push_back({attention->output_groups, "groups of attention heads", tensor});
    divisions.push_back(
        {attention->heads * attention->value_size, "columns of attention", tensor, block(Part::attention, "o")});
    // Too few KV heads are copied, but each must then serve the same number of GPUs.
    if (tensor % attention->kv_heads != 0) divisions.push_back({attention->kv_heads, "KV heads", tensor});
  }
  if (const auto& recurrence = layer.recurrence) {
    divisions.push_back({recurrence->heads, "heads of linear attention", tensor});
    if (recurrence->groups > 1) divisions.push_back({recurrence->groups, "key groups of linear attention", tensor});
  }
  divisions.push_back({layer.width, "feed-forward columns", tensor, block(Part::dense, "down")});
  if (!layer.has_experts) return divisions;
  divisions.push_back({experts.shared_width, "columns of the shared expert", tensor, block(Part::shared, "down")});
  // vLLM can cut the blocks of FP8 experts into smaller ones.
  if (!question.job.expert_parallel)
    divisions.push_back(
        {experts.width, "columns of each expert", layout.expert_gpus(),
         question.model.storage.name == "fp8" ? std::gcd(block(Part::expert, "down"), kFinestExpertBlock) : 1});
  return divisions;
}

std::string refusal_of(const Division& division) {
  if (division.gpus == 1 || division.size % (division.gpus * division.block) == 0) return "";
  return fmt::format(
      "vLLM cannot divide {} {} among {} GPUs{}", division.size, division.unit, division.gpus,
      division.size % division.gpus == 0 ? fmt::format(" in quantised blocks of {}", division.block) : "");
}

}  // namespace

VllmLayout vllm_layout(const Question& question) {
  const Job& job = question.job;
  const Count tensor = question.devices.size() / (job.pipeline_parallel * job.data_parallel);
  return {std::max<Count>(tensor, 1), job.pipeline_parallel, job.data_parallel};
}

std::string vllm_refusal(const Question& question, const VllmLayout& layout) {
  const model_files::Shape& shape = question.model.shape;
  if (const Count group = layout.pipeline * layout.replicas; question.devices.size() % group != 0)
    return fmt::format("vLLM needs a multiple of {} GPUs for {} of {}, and has {}", group,
                       util::count_of(layout.replicas, "replica"), util::count_of(layout.pipeline, "pipeline stage"),
                       question.devices.size());
  if (layout.pipeline > shape.layers.size())
    return fmt::format("vLLM cannot make {} pipeline stages of {} layers", layout.pipeline, shape.layers.size());
  if (question.job.expert_parallel && shape.experts.count == 0)
    return "vLLM refuses expert parallelism for a model without experts";
  for (std::size_t i = 0; i < shape.layers.size(); ++i)
    for (const Division& division : divisions_of(question, i, layout))
      if (std::string refusal = refusal_of(division); !refusal.empty()) return refusal;
  return refusal_of({divided_up(shape.vocabulary, kVocabularyPadding) * kVocabularyPadding,
                     "rows of the padded vocabulary", layout.tensor});
}

// The layers that are left over go to the stages before the last, which also has the head.
std::vector<Count> pipeline_stages(Count layers, Count stages) {
  std::vector<Count> counts(stages, layers / stages);
  for (Count i = 0; i < layers % stages; ++i) ++counts[stages - 2 - i];
  return counts;
}

}  // namespace gfxstack::fit
