#include "commands/fit/engine.hpp"

#include <fmt/core.h>

#include <array>

#include "base/util/text.hpp"

namespace gfxstack::fit {
namespace {

constexpr Count kUsualMicroBatch = 512;

bool supports_type(Engine engine, const std::string& type, bool is_cache) {
  if (type == "fp8") return engine == Engine::vllm || (engine == Engine::transformers && !is_cache);
  if (type == "nf4") return engine == Engine::transformers;
  if (type == "f32") return engine != Engine::vllm;
  return !util::contains(type, "q") || engine == Engine::llama_cpp;
}

std::string option_only_for_vllm(const Job& job) {
  if (job.pipeline_parallel > 1) return "--pipeline-parallel";
  if (job.data_parallel > 1) return "--data-parallel";
  if (job.expert_parallel) return "--expert-parallel";
  return job.memory_share ? "--memory-share" : "";
}

Engine engine_for(const Job& job, const model_files::Model& model) {
  std::vector<std::string> objections;
  for (const Engine engine : {Engine::transformers, Engine::llama_cpp, Engine::vllm}) {
    if (job.engine_is_named && engine != job.engine) continue;
    const std::string lack = unsupported_by(engine, job, model);
    if (lack.empty()) return engine;
    objections.push_back(fmt::format("{} does not take {}", name_of(engine), lack));
  }
  throw util::Error(util::join(objections, "; "),
                    job.engine_is_named ? "leave out --engine, and the other options choose one" : "");
}

Count usual_micro_batch(const Job& job, const Machine& machine, const Facts& facts) {
  if (job.engine != Engine::vllm) return kUsualMicroBatch;
  const double memory = machine.allowed.front().devices.front().total_bytes;
  for (const Facts::BatchedTokens& row : facts.batched_tokens)
    if (memory >= row.least_bytes) return row.tokens;
  return kUsualMicroBatch;
}

}  // namespace

std::string_view name_of(Engine engine) {
  return std::array{"transformers", "llama.cpp", "vllm"}.at(static_cast<std::size_t>(engine));
}

std::string unsupported_by(Engine engine, const Job& job, const model_files::Model& model) {
  if (engine != Engine::llama_cpp && model.is_gguf) return "a GGUF file";
  if (engine != Engine::llama_cpp && job.cpu_experts > 0) return "--cpu-experts";
  if (!supports_type(engine, job.kv_type, true)) return "--kv-type " + job.kv_type;
  if (!supports_type(engine, job.weight_type, false)) return "--weights " + job.weight_type;
  if (engine != Engine::vllm) return option_only_for_vllm(job);
  if (job.gpu_layers) return "--gpu-layers";
  return job.eager_attention ? "--attention eager" : "";
}

Job settled(Job job, const model_files::Model& model, const Machine& machine, const Facts& facts) {
  if (job.trains() && model.is_gguf)
    throw util::Error("a GGUF file cannot be trained", "name the model that it was made from");
  job.engine = engine_for(job, model);
  if (const Count usual = job.trains() ? 2048 : 4096; job.context == 0)
    job.context = model.shape.longest_context > 0 ? std::min(usual, model.shape.longest_context) : usual;
  if (job.kv_type.empty()) job.kv_type = job.engine == Engine::vllm && model.storage.wants_fp8_cache ? "fp8" : "f16";
  if (job.micro_batch == 0) job.micro_batch = usual_micro_batch(job, machine, facts);
  return job;
}

}  // namespace gfxstack::fit
