#include "commands/fit/changes.hpp"

#include <fmt/core.h>

#include <algorithm>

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
  if (!job.trains())
    return {flash,
            {"--kv-type q8_0", [](Job& j) { j.kv_type = "q8_0"; }},
            {"--weights q8_0", [](Job& j) { j.weight_type = "q8_0"; }},
            {"--weights q4_k", [](Job& j) { j.weight_type = "q4_k"; }},
            one_sequence};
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
    try_switches();
    try_smaller_job();
    try_more_gpus();
    if (!job_.trains()) try_fewer_layers();
    return std::move(changes_);
  }

 private:
  bool offer(const Change& change) {
    if (change.trial.verdict <= now_.verdict) return false;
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
    // A model may be quantised further already than a switch would have it.
    std::erase_if(saving, [&](const Switch& each) {
      Job job = job_;
      each.apply(job);
      return judge_.on(*now_.selection, job).estimate.terms.total() > now_.estimate.terms.total();
    });
    for (const Switch& each : saving)
      if (each.options != kOneSequence) offer(with({each}));
    if (changes_.empty()) try_together(saving);
  }

  // The shortest run of them that is enough, less each that it then does without.
  void try_together(const std::vector<Switch>& switches) {
    const auto is_enough = [&](const std::vector<Switch>& some) { return with(some).trial.verdict > now_.verdict; };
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

  void try_fewer_layers() {
    if (!judge_.machine().spare_ram && now_.selection->devices.front().shares_ram) return;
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
  return Search(judge, job, now).run();
}

}  // namespace gfxstack::fit
