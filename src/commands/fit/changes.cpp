#include "commands/fit/changes.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/util/lists.hpp"
#include "commands/fit/engine.hpp"

namespace gfxstack::fit {
namespace {

constexpr std::string_view kOneSequence = "--batch 1";

struct Switch {
  std::string_view options;
  void (*apply)(Job&);
};

// Those that leave the results alone come first. Of two for one option, the second goes further.
std::vector<Switch> switches_for(const Job& job) {
  const Switch flash{"--attention flash", [](Job& j) { j.eager_attention = false; }};
  const Switch one_sequence{kOneSequence, [](Job& j) { j.batch = 1; }};
  const Switch fp8_weights{"--weights fp8", [](Job& j) { j.weight_type = "fp8"; }};
  if (job.engine == Engine::llama_cpp)
    return {flash,
            {"--kv-type q8_0", [](Job& j) { j.kv_type = "q8_0"; }},
            {"--weights q8_0", [](Job& j) { j.weight_type = "q8_0"; }},
            {"--weights q4_k", [](Job& j) { j.weight_type = "q4_k"; }},
            one_sequence};
  if (job.engine == Engine::vllm)
    return {{"--kv-type fp8", [](Job& j) { j.kv_type = "fp8"; }}, fp8_weights, one_sequence};
  if (!job.trains())
    return {flash, fp8_weights, {"--weights nf4", [](Job& j) { j.weight_type = "nf4"; }}, one_sequence};
  return {flash,
          {"--chunked-loss on", [](Job& j) { j.chunked_loss = true; }},
          {"--checkpointing on", [](Job& j) { j.checkpointing = true; }},
          {"--sharding on", [](Job& j) { j.sharding = true; }},
          one_sequence,
          {"--precision bf16", [](Job& j) { j.precision = "bf16"; }},
          {"--optimizer adamw8bit", [](Job& j) { j.optimizer = "adamw8bit"; }},
          {"--train lora", [](Job& j) { j.mode = Mode::lora; }},
          {"--train qlora", [](Job& j) { j.mode = Mode::qlora; }}};
}

class Search {
 public:
  Search(const Judge& judge, const Job& job, const Trial& now) : judge_(judge), job_(job), now_(now) {}

  std::vector<Change> run() {
    if (job_.engine == Engine::vllm) try_layouts();
    try_switches();
    try_smaller_job();
    try_more_gpus();
    if (job_.engine == Engine::llama_cpp) try_experts_on_cpu();
    if (!job_.trains() && job_.engine != Engine::vllm) try_fewer_layers();
    return std::move(changes_);
  }

  // Looks only for what llama.cpp adds to the engine of the first search. The job must already name llama.cpp.
  std::vector<Change> run_for_llama_cpp() {
    if (!offer(with({}))) {
      try_switches();
      try_experts_on_cpu();
    }
    for (Change& change : changes_)
      change.options = "--engine llama.cpp" + (change.options.empty() ? "" : " " + change.options);
    return std::move(changes_);
  }

 private:
  bool is_better(const Trial& trial) const { return trial.verdict > std::max(now_.verdict, Verdict::unknown); }

  bool offer(const Change& change) {
    if (!is_better(change.trial)) return false;
    if (std::ranges::count(changes_, change.options, &Change::options) == 0) changes_.push_back(change);
    return true;
  }

  Change with(const std::vector<Switch>& switches) const {
    Job job = job_;
    std::string options;
    for (const Switch& each : switches) {
      each.apply(job);
      options += (options.empty() ? "" : " ") + std::string(each.options);
    }
    return {options, judge_.best(job)};
  }

  void try_switches() {
    std::vector<Switch> saving = switches_for(job_);
    const std::size_t offered = changes_.size();
    const double total = judge_.on(*now_.selection, job_).estimate.terms.total();
    // A model may be quantised further already than a switch would have it.
    std::erase_if(saving, [&](const Switch& each) {
      Job job = job_;
      each.apply(job);
      return judge_.on(*now_.selection, job).estimate.terms.total() > total;
    });
    for (const Switch& each : saving)
      if (each.options != kOneSequence) offer(with({each}));
    if (changes_.size() == offered) try_together(saving);
  }

  // Adds switches until they are enough, and then drops each that is not needed.
  void try_together(const std::vector<Switch>& switches) {
    const auto is_enough = [&](const std::vector<Switch>& some) { return is_better(with(some).trial); };
    std::vector<Switch> chosen;
    for (const Switch& each : switches)
      if (!is_enough(chosen)) chosen.push_back(each);
    for (std::size_t i = chosen.size(); i-- > 0;) {
      std::vector<Switch> fewer = chosen;
      fewer.erase(fewer.begin() + static_cast<std::ptrdiff_t>(i));
      if (is_enough(fewer)) chosen = fewer;
    }
    if (chosen.size() > 1) offer(with(chosen));
  }

  void try_smaller_job() {
    if (Job job = job_; const auto batch = judge_.largest_batch(*now_.selection, job_)) {
      job.batch = *batch;
      offer({fmt::format("--batch {}", *batch), judge_.best(job)});
    }
    if (Job job = job_; const auto context = judge_.largest_context(*now_.selection, job_)) {
      job.context = *context;
      offer({fmt::format("--context {}", *context), judge_.best(job)});
    }
  }

  void try_more_gpus() {
    Job job = job_;
    job.sharding = job.trains();
    for (const Selection& selection : judge_.machine().larger) {
      const Trial trial = judge_.on(selection, job);
      const char* sharding = job.sharding == job_.sharding ? "" : " --sharding on";
      if (trial.verdict == Verdict::fits && offer({fmt::format("--count {}{}", selection.count, sharding), trial}))
        return;
    }
  }

  // Tries vLLM's other ways to use the same GPUs.
  void try_layouts() {
    const Count gpus = now_.selection->devices.size();
    const bool has_experts = judge_.model().shape.experts.count > 0;
    Job by_experts = job_;
    by_experts.expert_parallel = has_experts;
    const char* experts = has_experts && !job_.expert_parallel ? " --expert-parallel on" : "";
    if (*experts != '\0' && offer({"--expert-parallel on", judge_.best(by_experts)})) return;
    for (Count ways = 2; ways <= gpus; ++ways) {
      by_experts.data_parallel = ways;
      if (gpus % ways == 0 && offer({fmt::format("--data-parallel {}{}", ways, experts), judge_.best(by_experts)}))
        break;
    }
    for (Job job = job_; ++job.pipeline_parallel <= gpus;)
      if (gpus % job.pipeline_parallel == 0 &&
          offer({fmt::format("--pipeline-parallel {}", job.pipeline_parallel), judge_.best(job)}))
        break;
  }

  // A named APU has no RAM besides its pool.
  bool has_other_ram() const { return judge_.machine().spare_ram || !now_.selection->devices.front().shares_ram; }

  void try_experts_on_cpu() {
    const model_files::Shape& shape = judge_.model().shape;
    if (!has_other_ram() || shape.experts.count == 0) return;
    for (Job job = job_; ++job.cpu_experts <= shape.layers.size();) {
      const Trial trial = judge_.best(job);
      if (trial.verdict == Verdict::fits && offer({fmt::format("--cpu-experts {}", job.cpu_experts), trial})) return;
    }
  }

  void try_fewer_layers() {
    if (!has_other_ram()) return;
    Job job = job_;
    for (Count layers = judge_.model().shape.layers.size(); layers-- > 1;) {
      job.gpu_layers = layers;
      const Trial trial = judge_.best(job);
      if (trial.verdict == Verdict::fits && offer({fmt::format("--gpu-layers {}", layers), trial})) return;
    }
  }

  const Judge& judge_;
  const Job& job_;
  const Trial& now_;
  std::vector<Change> changes_;
};

}  // namespace

std::vector<Change> smallest_changes(const Judge& judge, const Job& job, const Trial& now) {
  if (!judge.model().not_understood.empty()) return {};
  std::vector<Change> changes = Search(judge, job, now).run();
  Job moved = job;
  moved.engine = Engine::llama_cpp;
  if (job.engine == Engine::transformers && !job.engine_is_named && !job.trains() &&
      unsupported_by(moved.engine, moved, judge.model()).empty())
    util::append(changes, Search(judge, moved, now).run_for_llama_cpp());
  return changes;
}

}  // namespace gfxstack::fit
