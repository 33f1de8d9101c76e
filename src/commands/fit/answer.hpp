#pragma once

// `fit` reads a model's shape and the sizes of its tensors, and estimates each term of memory for the job. It compares
// their sum with the memory of this host's GPUs, or of named ones. If the job does not fit, it searches for the
// smallest changes with which it would.

#include "commands/fit/changes.hpp"
#include "commands/fit/engine.hpp"
#include "domain/report/finding.hpp"

namespace gfxstack::fit {

struct Answer {
  std::string name;
  const model_files::Model* model = nullptr;
  Job job;
  Trial trial;
  std::optional<Count> largest_context;
  std::optional<Count> largest_batch;
  std::vector<Trial> kinds;  // on each kind of GPU alone, if different ones were named
  std::vector<Change> changes;
  std::vector<std::string> notes;
};

// The answer points into the model and the machine.
Answer answer(const std::string& name, const model_files::Model& model, const Job& asked, const Machine& machine,
              const Facts& facts);

// Says why the verdict is `no` or `unknown`. Returns nothing for the other verdicts.
std::string reason_for(const Trial& trial);
std::string gib(double bytes);

std::string_view name_of(Mode mode);
std::string_view name_of(Verdict verdict);

util::Value to_value(const Answer& answer);
std::string to_text(const Answer& answer, const report::TextStyle& style);

}  // namespace gfxstack::fit
