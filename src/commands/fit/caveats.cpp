#include "commands/fit/caveats.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/util/text.hpp"

namespace gfxstack::fit {
namespace {

bool has_sinks(const model_files::Layer& layer) { return layer.attention && layer.attention->sinks; }

bool lacks_its_quantisation(const Answer& answer) {
  return !answer.model->stored && !answer.model->storage.is_quantised &&
         util::matches_any({"*-fp[48]*", "*-nvfp4*", "*-mxfp[48]*", "*-awq*", "*-gptq*"}, util::lower(answer.name));
}

}  // namespace

std::vector<std::string> caveats(const Answer& answer) {
  const model_files::Model& model = *answer.model;
  const Job& job = answer.job;
  const model_files::Shape& shape = model.shape;
  std::vector<std::string> notes;
  if (shape.longest_context > 0 && job.context > shape.longest_context)
    notes.push_back(fmt::format("the model is made for contexts of up to {} tokens", shape.longest_context));
  if (job.mode == Mode::full && model.storage.is_quantised)
    notes.emplace_back(
        "a quantised checkpoint cannot be tuned in full, so this is for the model that it was made from");
  if (job.mode == Mode::qlora && shape.experts.count > 0)
    notes.emplace_back("the experts are taken to be quantised too, which transformers 5 does not do by itself");
  if (job.trains() && model.other_parameters > 0) notes.emplace_back("the activations are those of text alone");
  if (lacks_its_quantisation(answer))
    notes.emplace_back(
        "its name suggests quantised weights, but its configuration describes none; the checkpoint may be smaller");
  if (job.engine == Engine::transformers && !job.eager_attention && std::ranges::any_of(shape.layers, has_sinks))
    notes.emplace_back(
        "transformers needs an extra kernel for flash attention with sinks; without one, pass --attention eager");
  if (job.trains()) return notes;
  if (job.engine == Engine::transformers && !job.engine_is_named &&
      (job.batch > 1 || answer.trial.selection->devices.size() > 1))
    notes.emplace_back(
        "a server lays a model out differently; to ask about one, pass --engine vllm or --engine llama.cpp");
  if (job.engine == Engine::llama_cpp && !model.is_gguf)
    notes.emplace_back(
        "llama.cpp needs a GGUF file, so this is for one made from the text model; name that file for its exact size");
  if (job.engine == Engine::vllm)
    notes.emplace_back(
        "vLLM fills the rest of its share with more cache, and queues the requests that do not fit at once");
  if (job.cpu_experts > 0 && shape.experts.count == 0 && model.not_understood.empty())
    notes.emplace_back("the model has no experts, so --cpu-experts changes nothing");
  return notes;
}

}  // namespace gfxstack::fit
