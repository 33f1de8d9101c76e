// Inference with llama-server. It gives each GPU a run of whole layers with their cache, and the last one the head too.
// The embeddings stay on the host.

#include <fmt/core.h>

#include <cmath>

#include "base/util/lists.hpp"
#include "base/util/text.hpp"
#include "commands/fit/layer_split.hpp"
#include "commands/fit/llama_cpp_buffers.hpp"
#include "commands/fit/pool.hpp"
#include "inputs/model_files/number_type.hpp"

namespace gfxstack::fit {
namespace {

constexpr double kMeasuredError = 0.05;
constexpr Count kUsualLogicalBatch = 2048;

// Returns the layers that go to a GPU, and then the head. What stays on the host is added to `on_cpu`.
std::vector<Terms> offloaded_parts(const Question& question, double& on_cpu) {
  const auto& [model, weights, facts, job, devices] = question;
  const CacheRules rules = llama_cpp_cache_rules(job);
  std::vector<Terms> parts;
  on_cpu += weights.embeddings + weights.lookups;
  for (std::size_t i = 0; i < model.shape.layers.size(); ++i) {
    const model_files::Layer& layer = model.shape.layers[i];
    const double experts = i < job.cpu_experts ? weights.experts[i] : 0;
    const Terms part{.weights = std::round(weights.layers[i] - experts),
                     .kv_cache = real(job.batch) * cache_bytes(layer, job.context, rules),
                     .state = real(job.batch) * state_bytes(layer, kFloatBytes)};
    on_cpu += experts + (i < layers_on_cpu(question) ? part.total() : 0);
    if (i >= layers_on_cpu(question)) parts.push_back(part);
  }
  // Tied embeddings are loaded a second time, as the head.
  if (!parts.empty())
    parts.push_back({.weights = std::round(weights.rest + (weights.head > 0 ? weights.head : weights.embeddings))});
  if (parts.empty()) on_cpu += weights.rest + weights.head;
  return parts;
}

// llama.cpp counts the head as a layer, and also the layers that predict further tokens, which come just before it.
std::vector<std::string> llama_cpp_flags(const Question& question, std::vector<std::size_t> counts) {
  const Job& job = question.job;
  const auto last = std::ranges::find_if(counts.rbegin(), counts.rend(), [](std::size_t count) { return count > 0; });
  if (last != counts.rend()) *last += question.model.shape.prediction_layers;
  std::size_t layers = 0;
  std::vector<std::string> shares;
  for (const std::size_t count : counts) {
    layers += count;
    shares.push_back(std::to_string(count));
  }
  std::vector<std::string> flags{"--ctx-size",     std::to_string(job.context * job.batch),
                                 "--parallel",     std::to_string(job.batch),
                                 "--ubatch-size",  std::to_string(job.micro_batch),
                                 "--flash-attn",   job.eager_attention ? "off" : "on",
                                 "--n-gpu-layers", std::to_string(layers)};
  if (job.micro_batch > kUsualLogicalBatch) util::append(flags, {"--batch-size", std::to_string(job.micro_batch)});
  if (job.kv_type != "f16") util::append(flags, {"--cache-type-k", job.kv_type, "--cache-type-v", job.kv_type});
  if (job.cpu_experts > 0) util::append(flags, {"--n-cpu-moe", std::to_string(job.cpu_experts)});
  if (counts.size() > 1 && layers > 0) util::append(flags, {"--tensor-split", util::join(shares, ",")});
  return flags;
}

std::string llama_cpp_refusal(const Question& question) {
  const auto& [model, weights, facts, job, devices] = question;
  if (devices.size() > facts.llama_cpp_gpus)
    return fmt::format("llama.cpp takes at most {} GPUs", facts.llama_cpp_gpus);
  if (job.batch > facts.llama_cpp_sequences)
    return fmt::format("llama.cpp takes at most {} sequences", facts.llama_cpp_sequences);
  const bool is_quantised = model_files::number_type(job.kv_type).block_values > 1;
  return is_quantised && job.eager_attention ? "llama.cpp needs flash attention for a quantised cache" : "";
}

}  // namespace

Estimate estimate_llama_cpp(const Question& question) {
  const std::vector<Device>& devices = question.devices;
  Estimate estimate;
  const std::vector<Terms> parts = offloaded_parts(question, estimate.on_cpu);
  std::vector<double> sizes;
  sizes.reserve(parts.size());
  for (const Terms& part : parts) sizes.push_back(part.total());
  std::vector<Terms> held;
  std::vector<double> rooms;
  for (std::size_t i = 0; i < devices.size(); ++i) {
    const bool is_like_last = i > 0 && devices[i].gpu.target == devices[i - 1].gpu.target;
    held.push_back(is_like_last ? held.back() : llama_cpp_buffers(question, devices[i]));
    rooms.push_back(devices[i].bytes / (1 + kMeasuredError) - held.back().total());
  }

  const std::vector<std::size_t> counts = balanced_split(sizes, rooms);
  for (std::size_t i = 0, next = 0; i < devices.size(); ++i) {
    // The first GPU helps with prompts even if it has no layers.
    if (counts[i] == 0 && (i > 0 || !parts.empty())) held[i] = {};
    for (const std::size_t end = next + counts[i]; next < end; ++next) held[i].add(parts[next]);
    estimate.terms.add(held[i]);
    estimate.loads.push_back({held[i].total(), devices[i].bytes});
  }
  estimate.low = estimate.terms.total() * (1 - kMeasuredError);
  estimate.high = estimate.terms.total() * (1 + kMeasuredError);
  estimate.flags = llama_cpp_flags(question, counts);
  estimate.refusal = llama_cpp_refusal(question);
  return estimate;
}

}  // namespace gfxstack::fit
