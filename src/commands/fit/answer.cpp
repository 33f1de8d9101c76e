#include "commands/fit/answer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/util/lists.hpp"

namespace gfxstack::fit {
namespace {

using util::Value;

std::vector<std::string> caveats(const model_files::Model& model, const Job& job) {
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
  return notes;
}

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
  if (job.trains() && job.mode != Mode::full) util::append(settings, {{"rank", job.rank}, {"targets", job.targets}});
  return settings;
}

Value placement_of(const Trial& trial) {
  const std::vector<double> needed = trial.placement();
  Value devices = Value::Array();
  for (std::size_t i = 0; i < needed.size(); ++i) {
    const Device& device = trial.selection->devices[i];
    devices.push(Value::Object{{"target", device.gpu.target.id()},
                               {"product", util::or_null(device.gpu.product)},
                               {"hip_index", device.hip_index},
                               {"available_bytes", bytes(device.bytes)},
                               {"needed_bytes", bytes(needed[i])}});
  }
  return devices;
}

}  // namespace

Answer answer(const std::string& name, const model_files::Model& model, Job job, const Machine& machine) {
  if (const Count usual = job.trains() ? 2048 : 4096; job.context == 0)
    job.context = model.shape.longest_context > 0 ? std::min(usual, model.shape.longest_context) : usual;
  const Judge judge(model, machine);
  Answer result{name, &model, job, judge.best(job)};
  result.largest_context = judge.largest_context(*result.trial.selection, job);
  result.largest_batch = judge.largest_batch(*result.trial.selection, job);
  if (result.trial.verdict != Verdict::fits) result.changes = smallest_changes(judge, job, result.trial);
  result.notes = model.notes;
  util::append(result.notes, caveats(model, job));
  for (const std::string& note : machine.notes) util::add_once(result.notes, note);
  if (result.trial.lacks_ram) result.notes.emplace_back("the host has too little free RAM for the layers on the CPU");
  return result;
}

std::string_view name_of(Mode mode) {
  return std::array{"inference", "full", "lora", "qlora"}.at(static_cast<std::size_t>(mode));
}

std::string_view name_of(Verdict verdict) {
  return std::array{"no", "tight", "fits"}.at(static_cast<std::size_t>(verdict));
}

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
                       {"settings", settings_of(answer.job)},
                       {"terms", Value::Object{{"weights", bytes(terms.weights)},
                                               {"kv_cache", bytes(terms.kv_cache)},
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
                       {"placement", placement_of(answer.trial)},
                       {"mask", util::or_null(answer.trial.selection->mask)},
                       {"largest_context", answer.largest_context},
                       {"largest_batch", answer.largest_batch},
                       {"changes", changes},
                       {"notes", answer.notes}};
}

}  // namespace gfxstack::fit
