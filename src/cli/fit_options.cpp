#include "cli/fit_options.hpp"

#include <fmt/core.h>

#include <cstdlib>

#include "base/util/error.hpp"
#include "base/util/lists.hpp"
#include "base/util/text.hpp"
#include "cli/option_values.hpp"
#include "commands/fit/engine.hpp"
#include "inputs/model_files/settings.hpp"

namespace gfxstack::cli {
namespace {

using fit::Mode;

constexpr std::uint64_t kLargestRank = 4096;

Option on_or_off(const char* name, const char* help) {
  return {.name = name, .value_name = "STATE", .help = help, .choices = {"on", "off"}};
}

std::vector<Option> inference_options() {
  return {
      {.name = "--engine",
       .value_name = "NAME",
       .help =
           "Inference: the program that runs the model (default: the first that takes the model and the other options)",
       .choices = {"transformers", "llama.cpp", "vllm"}},
      {.name = "--kv-type",
       .value_name = "TYPE",
       .help = "Inference: the number type of the KV cache (default: f16, or the checkpoint's under vllm)",
       .choices = {"f32", "f16", "bf16", "fp8", "q8_0", "q5_1", "q5_0", "q4_1", "q4_0", "iq4_nl"}},
      {.name = "--weights",
       .value_name = "TYPE",
       .help = "Inference: size the weights as if they were converted to this type",
       .choices = {"f32", "f16", "bf16", "fp8", "nf4", "q8_0", "q6_k", "q5_k", "q4_k", "q4_0", "q3_k", "q2_k"}},
      {.name = "--gpu-layers",
       .value_name = "N",
       .help = "Inference: put the last N layers on the GPUs, and the others on the CPU"},
      {.name = "--micro-batch",
       .value_name = "N",
       .help = "Inference: how many tokens are computed at once (default: 512, or vLLM's own)"},
      {.name = "--cpu-experts",
       .value_name = "N",
       .help = "llama.cpp: leave the experts of the first N layers on the CPU"},
      {.name = "--pipeline-parallel",
       .value_name = "N",
       .help = "vllm: divide the layers into N stages; tensor parallelism takes the remaining GPUs (default: 1)"},
      {.name = "--data-parallel",
       .value_name = "N",
       .help = "vllm: divide the sequences among N replicas, which share any experts (default: 1)"},
      on_or_off("--expert-parallel", "vllm: give each GPU whole experts, and not a slice of each (default: off)"),
      {.name = "--memory-share",
       .value_name = "FRACTION",
       .help = "vllm: the share of each GPU's memory that it may take (default: 0.92)"}};
}

std::vector<Option> training_options() {
  return {{.name = "--rank", .value_name = "R", .help = "Training: the rank of the adapters (default: 16)"},
          {.name = "--targets",
           .value_name = "LIST",
           .help = "Training: the matrices that get adapters (default: q,k,v,o,gate,up,down)"},
          {.name = "--optimizer",
           .value_name = "NAME",
           .help = "Training: the optimizer (default: adamw)",
           .choices = {"adamw", "adamw8bit"}},
          {.name = "--precision",
           .value_name = "KIND",
           .help = "Training: the number type; mixed adds float32 master weights and moments (default: bf16)",
           .choices = {"bf16", "mixed", "f32"}},
          on_or_off("--checkpointing", "Training: compute each layer again for its gradients (default: on)"),
          on_or_off("--chunked-loss", "Training: make the logits of 1024 tokens at a time (default: off)"),
          on_or_off("--sharding", "Training: divide weights, gradients and optimizer among the GPUs (default: off)")};
}

std::optional<double> memory_share_of(const Arguments& arguments) {
  const auto text = arguments.one("--memory-share");
  if (!text) return std::nullopt;
  char* end = nullptr;
  const double share = std::strtod(text->c_str(), &end);
  if (*end == '\0' && share > 0 && share <= 1) return share;
  throw util::Error(fmt::format("--memory-share takes a fraction above 0 and up to 1, such as 0.9, not '{}'", *text));
}

std::vector<std::string> targets_in(const std::string& list, const std::vector<std::string>& known) {
  std::vector<std::string> targets;
  for (const std::string_view word : util::split(list, ",; ")) {
    targets.push_back(util::replace_all(util::lower(word), "_proj", ""));
    if (!util::has(known, targets.back()))
      throw util::Error(fmt::format("--targets takes {}, not '{}'", util::join_words(known, "and"), word));
  }
  if (targets.empty()) throw util::Error("--targets names no matrix");
  return targets;
}

Mode mode_of(const Arguments& arguments) {
  const auto name = arguments.one("--train");
  for (const Option& option : name ? inference_options() : training_options())
    if (arguments.has(option.name))
      throw util::Error(option.name + (name ? " is for inference, not for --train" : " needs --train"));
  if (!name) return Mode::inference;
  if (name == "full") return Mode::full;
  return name == "lora" ? Mode::lora : Mode::qlora;
}

}  // namespace

std::vector<Option> job_options() {
  std::vector<Option> options{
      {.name = "--context",
       .value_name = "N",
       .help = "How many tokens each sequence has (default: 4096; in training 2048)"},
      {.name = "--batch",
       .value_name = "N",
       .help = "How many sequences run at once; in training, on each GPU (default: 1)"},
      {.name = "--attention",
       .value_name = "KIND",
       .help = "The kind of attention; eager attention holds every score in memory (default: flash)",
       .choices = {"flash", "eager"}},
      {.name = "--train",
       .value_name = "MODE",
       .help = "Ask about fine-tuning, not inference",
       .choices = {"full", "lora", "qlora"}}};
  util::append(options, training_options());
  util::append(options, inference_options());
  return options;
}

fit::Job job_of(const Arguments& arguments) {
  fit::Job job{.mode = mode_of(arguments)};
  job.context = number_of(arguments, "--context", 1, fit::kLongestContext).value_or(0);
  job.batch = number_of(arguments, "--batch", 1, fit::kLargestBatch).value_or(job.batch);
  job.eager_attention = arguments.one("--attention") == "eager";
  job.weight_type = arguments.one("--weights").value_or("");
  job.kv_type = arguments.one("--kv-type").value_or(job.kv_type);
  job.micro_batch = number_of(arguments, "--micro-batch", 1, fit::kLongestContext).value_or(job.micro_batch);
  job.gpu_layers = number_of(arguments, "--gpu-layers", 0, model_files::kMostLayers);
  job.cpu_experts = number_of(arguments, "--cpu-experts", 0, model_files::kMostLayers).value_or(0);
  job.pipeline_parallel = number_of(arguments, "--pipeline-parallel", 1, fit::kMostGpus).value_or(1);
  job.data_parallel = number_of(arguments, "--data-parallel", 1, fit::kMostGpus).value_or(1);
  job.expert_parallel = arguments.one("--expert-parallel") == "on";
  job.memory_share = memory_share_of(arguments);
  job.engine_is_named = arguments.has("--engine");
  for (const fit::Engine engine : {fit::Engine::llama_cpp, fit::Engine::vllm})
    if (arguments.one("--engine") == name_of(engine)) job.engine = engine;
  job.rank = number_of(arguments, "--rank", 1, kLargestRank).value_or(job.rank);
  if (const auto list = arguments.one("--targets")) job.targets = targets_in(*list, job.targets);
  job.optimizer = arguments.one("--optimizer").value_or(job.optimizer);
  job.precision = arguments.one("--precision").value_or(job.precision);
  job.checkpointing = arguments.one("--checkpointing") != "off";
  job.chunked_loss = arguments.one("--chunked-loss") == "on";
  job.sharding = arguments.one("--sharding") == "on";
  return job;
}

}  // namespace gfxstack::cli
