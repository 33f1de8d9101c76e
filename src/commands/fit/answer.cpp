#include "commands/fit/answer.hpp"

#include <fmt/core.h>

#include <array>

#include "base/util/cursor.hpp"
#include "base/util/lists.hpp"
#include "commands/fit/caveats.hpp"

namespace gfxstack::fit {

Answer answer(const std::string& name, const model_files::Model& model, const Job& asked, const Machine& machine,
              const Facts& facts) {
  const Job job = settled(asked, model, machine, facts);
  const Judge judge(model, machine, facts);
  Answer result{name, &model, job, judge.best(job)};
  result.largest_context = judge.largest_context(*result.trial.selection, job);
  result.largest_batch = judge.largest_batch(*result.trial.selection, job);
  for (const Selection& kind : machine.kinds) result.kinds.push_back(judge.on(kind, job));
  if (result.trial.verdict == Verdict::no || result.trial.verdict == Verdict::tight)
    result.changes = smallest_changes(judge, job, result.trial);
  result.notes = model.notes;
  util::append(result.notes, caveats(result));
  for (const std::string& note : machine.notes) util::add_once(result.notes, note);
  if (result.trial.lacks_ram) result.notes.emplace_back("the host has too little free RAM for the layers on the CPU");
  return result;
}

std::string gib(double bytes) { return fmt::format("{:.2f} GiB", bytes / util::kGiB); }

std::string reason_for(const Trial& trial) {
  const Estimate& estimate = trial.estimate;
  if (trial.verdict != Verdict::no) return estimate.omission;
  if (!estimate.refusal.empty()) return estimate.refusal;
  const Load load = trial.fullest();
  if (load.needed <= load.usable)
    return fmt::format("the host cannot spare {} of RAM for what stays on the CPU", gib(estimate.on_cpu));
  std::string reason =
      fmt::format("{} needs {}{} and may use {}", estimate.loads.size() > 1 ? "the fullest GPU" : "the GPU",
                  estimate.omission.empty() ? "" : "at least ", gib(load.needed), gib(load.usable));
  for (const std::string& more : {estimate.surprise, estimate.omission})
    if (!more.empty()) reason += "; " + more;
  return reason;
}

std::string_view name_of(Mode mode) {
  return std::array{"inference", "full", "lora", "qlora"}.at(static_cast<std::size_t>(mode));
}

std::string_view name_of(Verdict verdict) {
  return std::array{"no", "unknown", "tight", "fits"}.at(static_cast<std::size_t>(verdict));
}

}  // namespace gfxstack::fit
