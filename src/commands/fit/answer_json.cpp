#include <algorithm>
#include <cmath>

#include "base/util/lists.hpp"
#include "commands/fit/answer.hpp"

namespace gfxstack::fit {
namespace {

using util::Value;

Value bytes(double size) { return static_cast<std::int64_t>(std::min(std::round(size), 9e18)); }

Value settings_of(const Job& job) {
  Value::Object settings{{"mode", name_of(job.mode)},
                         {"context", job.context},
                         {"batch", job.batch},
                         {"attention", job.eager_attention ? "eager" : "flash"}};
  if (job.trains())
    util::append(settings, {{"precision", job.precision},
                            {"optimizer", job.optimizer},
                            {"checkpointing", job.checkpointing},
                            {"chunked_loss", job.chunked_loss},
                            {"sharding", job.sharding}});
  else
    util::append(settings, {{"weights", util::or_null(job.weight_type)},
                            {"kv_type", job.kv_type},
                            {"micro_batch", job.micro_batch},
                            {"gpu_layers", job.gpu_layers}});
  if (job.engine == Engine::llama_cpp) settings.emplace_back("cpu_experts", job.cpu_experts);
  if (job.engine == Engine::vllm)
    util::append(settings, {{"pipeline_parallel", job.pipeline_parallel},
                            {"data_parallel", job.data_parallel},
                            {"expert_parallel", job.expert_parallel}});
  if (job.trains() && job.mode != Mode::full) util::append(settings, {{"rank", job.rank}, {"targets", job.targets}});
  return settings;
}

Value placement_of(const Trial& trial) {
  const std::vector<Load>& loads = trial.estimate.loads;
  Value devices = Value::Array();
  for (std::size_t i = 0; i < loads.size(); ++i) {
    const Device& device = trial.selection->devices[i];
    devices.push(Value::Object{{"target", device.gpu.target.id()},
                               {"product", util::or_null(device.gpu.product)},
                               {"hip_index", device.hip_index},
                               {"available_bytes", bytes(loads[i].usable)},
                               {"needed_bytes", bytes(loads[i].needed)}});
  }
  return devices;
}

Value kinds_of(const Answer& answer) {
  Value kinds = Value::Array();
  for (const Trial& trial : answer.kinds) {
    const gpu::Gpu& gpu = trial.selection->devices.front().gpu;
    kinds.push(Value::Object{{"target", gpu.target.id()},
                             {"product", util::or_null(gpu.product)},
                             {"gpus", trial.selection->devices.size()},
                             {"total_bytes", bytes(trial.estimate.terms.total())},
                             {"available_bytes", bytes(trial.available)},
                             {"verdict", name_of(trial.verdict)},
                             {"reason", util::or_null(reason_for(trial))}});
  }
  return kinds;
}

}  // namespace

Value to_value(const Answer& answer) {
  const Estimate& estimate = answer.trial.estimate;
  const Terms& terms = estimate.terms;
  Value changes = Value::Array();
  for (const Change& change : answer.changes)
    changes.push(Value::Object{{"options", change.options},
                               {"total_bytes", bytes(change.trial.estimate.terms.total())},
                               {"verdict", name_of(change.trial.verdict)}});
  return Value::Object{{"schema", 1},
                       {"model", answer.name},
                       {"architecture", answer.model->shape.type},
                       {"parameters", answer.model->parameters},
                       {"trainable_parameters", estimate.trainable_parameters},
                       {"engine", name_of(answer.job.engine)},
                       {"engine_flags", estimate.flags},
                       {"settings", settings_of(answer.job)},
                       {"terms", Value::Object{{"weights", bytes(terms.weights)},
                                               {"kv_cache", bytes(terms.kv_cache)},
                                               {"state", bytes(terms.state)},
                                               {"adapters", bytes(terms.adapters)},
                                               {"gradients", bytes(terms.gradients)},
                                               {"optimizer", bytes(terms.optimizer)},
                                               {"activations", bytes(terms.activations)},
                                               {"logits", bytes(terms.logits)},
                                               {"runtime", bytes(terms.working + terms.context)}}},
                       {"total_bytes", bytes(terms.total())},
                       {"low_bytes", bytes(estimate.low)},
                       {"high_bytes", bytes(estimate.high)},
                       {"hip_bytes", bytes(terms.context)},
                       {"cpu_bytes", bytes(estimate.on_cpu)},
                       {"available_bytes", bytes(answer.trial.available)},
                       {"verdict", name_of(answer.trial.verdict)},
                       {"reason", util::or_null(reason_for(answer.trial))},
                       {"is_floor", !estimate.omission.empty()},
                       {"placement", placement_of(answer.trial)},
                       {"each_kind", kinds_of(answer)},
                       {"mask", util::or_null(answer.trial.selection->mask)},
                       {"largest_context", answer.largest_context},
                       {"largest_batch", answer.largest_batch},
                       {"changes", changes},
                       {"notes", answer.notes}};
}

}  // namespace gfxstack::fit
