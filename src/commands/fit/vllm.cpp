// Inference with vLLM. It takes a share of each GPU and fills what the model leaves with cache, so the estimate is the
// least with which all sequences can reach their full length at once.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/util/lists.hpp"
#include "commands/fit/cache.hpp"
#include "commands/fit/layer_work.hpp"
#include "commands/fit/vllm_layout.hpp"
#include "inputs/model_files/matrices.hpp"
#include "inputs/model_files/number_type.hpp"

namespace gfxstack::fit {
namespace {

using model_files::Attention;

constexpr double kIndexKeyBytes = 1 + 4.0 / 128;  // FP8, with a float for each 128 values
constexpr double kStatesForPrefixCache = 2;
constexpr double kCopiesOfLogits = 3;

class VllmServer {
 public:
  explicit VllmServer(const Question& question)
      : question_(question),
        shape_(question.model.shape),
        job_(question.job),
        layout_(vllm_layout(question)),
        sequences_(divided_up(job_.batch, layout_.replicas)),
        tokens_(std::max(std::min(job_.micro_batch, job_.context * sequences_), sequences_)),
        rules_(cache_rules()) {}

  Estimate estimate() const {
    const std::vector<Terms> stages = each_stage();
    const double share = memory_share();
    Estimate estimate;
    for (std::size_t i = 0; i < question_.devices.size(); ++i) {
      const Terms& stage = stages[i / layout_.tensor % stages.size()];
      estimate.terms.add(stage);
      estimate.loads.push_back({stage.total(), std::floor(share * question_.devices[i].total_bytes)});
    }
    // The weights and the cache follow from vLLM's source. The rest is assumed, and may be half or twice as much.
    const Terms& terms = estimate.terms;
    const double assumed = terms.activations + terms.logits + terms.context;
    estimate.low = terms.total() - assumed / 2;
    estimate.high = terms.total() + assumed;
    estimate.flags = flags(share);
    estimate.refusal = vllm_refusal(question_, layout_);
    estimate.surprise = copied_cache();
    return estimate;
  }

 private:
  // vLLM does not start if less than its share of any GPU is free.
  double memory_share() const {
    double share = job_.memory_share.value_or(question_.facts.memory_share);
    for (const Device& device : question_.devices)
      if (device.bytes < share * device.total_bytes) share = std::floor(100 * device.bytes / device.total_bytes) / 100;
    return share;
  }

  CacheRules cache_rules() const {
    CacheRules rules{.block = question_.facts.block_tokens,
                     .value_bytes = model_files::number_type(job_.kv_type).bytes_each(),
                     .head_divisor = layout_.tensor};
    // A state and a block of cache share pages of one size, so the blocks grow until they are as large as a state.
    double state = 0;
    double token = 0;
    for (const model_files::Layer& layer : shape_.layers) {
      if (layer.recurrence) state = state_of(layer);
      if (layer.attention) token = real(cached_values(*layer.attention, rules)) * rules.value_bytes;
    }
    if (state > 0 && token > 0) rules.block *= static_cast<Count>(std::ceil(state / token / real(rules.block)));
    // A window is freed only behind the tokens that are in flight. The sequences share those.
    rules.beyond_window = divided_up((layout_.pipeline + 1) * tokens_, sequences_) + rules.block;
    return rules;
  }

  double state_of(const model_files::Layer& layer) const {
    return state_bytes(layer, kHalfBytes) / (layer.recurrence ? real(layout_.tensor) : 1);
  }

  // Returns the share of a layer's weights, other than its experts, that each GPU holds.
  double share_of(const model_files::Layer& layer) const {
    double all = 0;
    double held = 0;
    for (const model_files::Matrix& matrix : matrices_of(shape_, layer)) {
      if (matrix.part == model_files::Part::expert) continue;
      Count parts = matrix.spread == model_files::Spread::copied ? 1 : layout_.tensor;
      if (matrix.spread == model_files::Spread::by_kv_head && layer.attention)
        parts = std::min(parts, layer.attention->kv_heads);
      all += real(matrix.parameters());
      held += real(matrix.parameters()) / real(parts);
    }
    return all > 0 ? held / all : 1;
  }

  double share_of_experts() const {
    const Count count = std::max<Count>(shape_.experts.count, 1);
    const Count gpus = layout_.expert_gpus();
    return job_.expert_parallel ? real(divided_up(count, gpus)) / real(count) : 1 / real(gpus);
  }

  void add_layer(std::size_t index, Terms& stage) const {
    const model_files::Layer& layer = shape_.layers[index];
    const double experts = question_.weights.experts[index];
    stage.weights += (question_.weights.layers[index] - experts) * share_of(layer) + experts * share_of_experts();
    CacheRules rules = rules_;
    if (layer.attention && layer.attention->form != Attention::Form::plain) rules.index_bytes = kIndexKeyBytes;
    stage.kv_cache += real(sequences_) * cache_bytes(layer, job_.context, rules);
    stage.state += std::round(real(sequences_) * state_of(layer) * (layer.recurrence ? kStatesForPrefixCache : 1));
    // Each GPU takes in the tokens of all replicas for its experts, but computes only its share of them.
    const LayerWork work = layer_work(shape_, layer, layout_.tensor);
    const double gathered = layer.has_experts ? 2 * real((layout_.replicas - 1) * shape_.hidden) : 0;
    const double widest = std::max(work.mixing, work.feed_forward + gathered);
    stage.activations =
        std::max(stage.activations, std::round(real(tokens_) * kHalfBytes * (widest + residual_values(shape_))));
  }

  // Returns what one GPU of each pipeline stage holds.
  std::vector<Terms> each_stage() const {
    const Facts& facts = question_.facts;
    const model_files::Weights& weights = question_.weights;
    const double runtime = facts.hip_bytes + facts.inference_bytes + facts.graph_bytes +
                           (question_.devices.size() > 1 ? facts.collective_bytes : 0);
    std::vector<Terms> stages;
    std::size_t next = 0;
    for (const Count layers : pipeline_stages(shape_.layers.size(), layout_.pipeline)) {
      Terms stage{.weights = weights.rest + weights.tower / real(layout_.tensor), .context = runtime};
      for (const std::size_t end = next + layers; next < end; ++next) add_layer(next, stage);
      stages.push_back(stage);
    }
    stages.front().weights += (weights.embeddings + weights.lookups) / real(layout_.tensor);
    stages.back().weights +=
        (weights.head == 0 && stages.size() > 1 ? weights.embeddings : weights.head) / real(layout_.tensor);
    stages.back().logits = real(sequences_ * shape_.vocabulary) * kFloatBytes * kCopiesOfLogits;
    for (Terms& stage : stages) stage.weights = std::round(stage.weights);
    return stages;
  }

  std::string copied_cache() const {
    for (const model_files::Layer& layer : shape_.layers) {
      if (!layer.attention || layout_.tensor == 1) continue;
      if (layer.attention->form != Attention::Form::plain)
        return fmt::format("tensor parallelism cannot divide a latent cache, so each of the {} GPUs holds all of it",
                           layout_.tensor);
      if (layer.attention->kv_heads < layout_.tensor)
        return fmt::format("the model has fewer KV heads than there are GPUs, so the cache is held {} times",
                           layout_.tensor / layer.attention->kv_heads);
    }
    return "";
  }

  std::vector<std::string> flags(double share) const {
    std::vector<std::string> flags{"--tensor-parallel-size", std::to_string(layout_.tensor)};
    if (layout_.pipeline > 1) util::append(flags, {"--pipeline-parallel-size", std::to_string(layout_.pipeline)});
    if (layout_.replicas > 1) util::append(flags, {"--data-parallel-size", std::to_string(layout_.replicas)});
    if (job_.expert_parallel) flags.emplace_back("--enable-expert-parallel");
    util::append(flags, {"--max-model-len", std::to_string(job_.context), "--max-num-seqs", std::to_string(sequences_),
                         "--max-num-batched-tokens", std::to_string(tokens_), "--gpu-memory-utilization",
                         fmt::format("{}", share)});
    if (job_.kv_type == "fp8" || question_.model.storage.wants_fp8_cache)
      util::append(flags, {"--kv-cache-dtype", job_.kv_type == "fp8" ? "fp8" : "bfloat16"});
    if (job_.weight_type == "fp8") util::append(flags, {"--quantization", "fp8"});
    return flags;
  }

  const Question& question_;
  const model_files::Shape& shape_;
  const Job& job_;
  VllmLayout layout_;
  Count sequences_;  // in each replica
  Count tokens_;     // in each step
  CacheRules rules_;
};

}  // namespace

Estimate estimate_vllm(const Question& question) { return VllmServer(question).estimate(); }

}  // namespace gfxstack::fit
