#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/util/cursor.hpp"
#include "base/util/text.hpp"
#include "commands/fit/answer.hpp"
#include "domain/report/table.hpp"

namespace gfxstack::fit {
namespace {

using Rows = std::vector<std::vector<report::Cell>>;

constexpr double kBarWidth = 50;
constexpr std::size_t kMostDevicesShown = 16;

std::string parameters_text(Count count) {
  return count >= 1'000'000'000 ? fmt::format("{:.2f} billion", real(count) / 1e9)
                                : fmt::format("{:.1f} million", real(count) / 1e6);
}

std::string job_text(const Answer& answer) {
  const Job& job = answer.job;
  std::vector<std::string> parts{fmt::format("{} of {} tokens", util::count_of(job.batch, "sequence"), job.context)};
  if (job.eager_attention) parts.emplace_back("eager attention");
  if (!job.trains()) {
    if (!job.weight_type.empty()) parts.push_back(job.weight_type + " weights");
    if (job.weight_type.empty() && !answer.model->stored) parts.push_back(answer.model->storage.name + " weights");
    parts.push_back(job.kv_type + " cache");
    return fmt::format("inference with {}: {}", name_of(job.engine), util::join(parts, ", "));
  }
  if (job.mode != Mode::full) parts.push_back(fmt::format("rank {}", job.rank));
  parts.insert(parts.end(), {job.precision, job.optimizer, job.checkpointing ? "checkpointing" : "no checkpointing",
                             job.chunked_loss ? "chunked loss" : "plain loss"});
  if (answer.trial.selection->devices.size() > 1) parts.emplace_back(job.sharding ? "sharded" : "data-parallel");
  return fmt::format("{} training with transformers: {}", name_of(job.mode), util::join(parts, ", "));
}

// Each term's bar starts where the one before it ends.
std::string bars(const Answer& answer, const report::TextStyle& style) {
  const Trial& trial = answer.trial;
  const Terms& terms = trial.estimate.terms;
  const double scale = kBarWidth / std::max({terms.total(), trial.available, 1.0});
  const auto column = [&](double bytes) { return static_cast<std::size_t>(std::round(bytes * scale)); };
  const auto row = [&](const char* name, double from, double bytes, char mark) {
    std::vector<report::Cell> cells{{name}, {fmt::format("{:>11}", gib(bytes))}};
    if (const std::size_t length = column(from + bytes) - column(from); length > 0)
      cells.push_back({std::string(column(from), ' ') + std::string(length, mark)});
    return cells;
  };
  Rows rows;
  double sum = 0;
  for (const auto& [name, bytes] : {std::pair{"weights", terms.weights},
                                    {"KV cache", terms.kv_cache},
                                    {"state", terms.state},
                                    {"adapters", terms.adapters},
                                    {"gradients", terms.gradients},
                                    {"optimizer", terms.optimizer},
                                    {"activations", terms.activations},
                                    {"logits", terms.logits},
                                    {"working memory", terms.working},
                                    {"HIP and libraries", terms.context}})
    if (bytes > 0) rows.push_back(row(name, std::exchange(sum, sum + bytes), bytes, '#'));
  const bool on_each = answer.job.trains() && trial.selection->devices.size() > 1;
  rows.push_back(row(on_each ? "total on each" : "total", 0, terms.total(), '#'));
  rows.push_back(row("available", 0, trial.available, '='));
  return table_text(rows, style);
}

std::string devices_text(const Trial& trial, const report::TextStyle& style) {
  const std::vector<Load>& loads = trial.estimate.loads;
  Rows rows;
  for (std::size_t i = 0; i < std::min(loads.size(), kMostDevicesShown); ++i) {
    const Device& device = trial.selection->devices[i];
    rows.push_back({{(device.hip_index ? fmt::format("  GPU {}: ", *device.hip_index) : "  ") + device.gpu.label()},
                    {fmt::format("{} of {}{}", gib(loads[i].needed), gib(loads[i].usable),
                                 device.bytes_are_free && loads[i].usable == device.bytes ? " free" : "")}});
  }
  if (loads.size() > rows.size()) rows.push_back({{fmt::format("  and {} more", loads.size() - rows.size())}});
  if (trial.estimate.on_cpu > 0) rows.push_back({{"  the CPU"}, {gib(trial.estimate.on_cpu)}});
  return table_text(rows, style);
}

std::string verdict_text(const Trial& trial, const report::TextStyle& style) {
  constexpr std::array kWords{"no: it does not fit", "unknown: there is no verdict", "tight: it may just fit", "fits"};
  constexpr std::array kColours{"1;31", "1;33", "1;33", "1;32"};
  const auto index = static_cast<std::size_t>(trial.verdict);
  const Estimate& estimate = trial.estimate;
  const char* colour = kColours.at(index);
  if (!estimate.refusal.empty())
    return fmt::format("{}\n  {}\n", style.paint("no: the engine would not start", colour), estimate.refusal);
  std::string text = style.paint(kWords.at(index), colour);
  text += estimate.omission.empty()
              ? fmt::format("; expect {:.2f} to {}\n", estimate.low / util::kGiB, gib(estimate.high))
              : fmt::format("; expect more than {}\n", gib(estimate.terms.total()));
  if (const std::string reason = reason_for(trial); !reason.empty()) text += "  " + util::printable(reason) + "\n";
  text += devices_text(trial, style);
  if (trial.verdict > Verdict::unknown && !trial.selection->mask.empty())
    text += fmt::format("use {}={}\n", host::kHipMask, trial.selection->mask);
  return text;
}

std::string limits_text(const Answer& answer) {
  std::string text;
  if (const auto context = answer.largest_context)
    text += fmt::format("the longest context that fits with this batch is {}{}\n", *context,
                        context == answer.model->shape.longest_context ? ", the model's own limit" : "");
  if (answer.largest_batch)
    text += fmt::format("the largest batch that fits with this context is {}\n",
                        util::count_of(*answer.largest_batch, "sequence"));
  return text;
}

std::string kinds_text(const Answer& answer, const report::TextStyle& style) {
  Rows rows;
  for (const Trial& trial : answer.kinds) {
    const std::vector<Device>& devices = trial.selection->devices;
    const std::string sizes = fmt::format("{} of {}", gib(trial.estimate.terms.total()), gib(trial.available));
    rows.push_back({{fmt::format("  {} x {}", devices.size(), devices.front().gpu.label())},
                    {std::string(name_of(trial.verdict))},
                    {trial.estimate.refusal.empty() ? sizes : trial.estimate.refusal}});
  }
  return rows.empty() ? ""
                      : "\nthat is for all of these GPUs together; on each kind alone:\n" + table_text(rows, style);
}

std::string flags_text(const Answer& answer) {
  const std::vector<std::string>& flags = answer.trial.estimate.flags;
  if (flags.empty()) return "";
  if (answer.job.engine == Engine::transformers)
    return "\nthe arguments for from_pretrained and generate are:\n  " + util::join(flags, ", ") + "\n";
  return fmt::format("\nthe flags for {} are:\n  {}\n",
                     answer.job.engine == Engine::vllm ? "vllm serve" : "llama-server", util::join(flags, " "));
}

std::string changes_text(const Answer& answer, const report::TextStyle& style) {
  if (answer.trial.verdict == Verdict::fits || (answer.changes.empty() && !answer.trial.estimate.omission.empty()))
    return "";
  if (answer.changes.empty()) return "\nno change of these settings makes it fit\n";
  Rows rows;
  for (const Change& change : answer.changes)
    rows.push_back({{"  " + change.options},
                    {gib(change.trial.estimate.terms.total())},
                    {std::string(name_of(change.trial.verdict))}});
  return "\nany one of these would do:\n" + table_text(rows, style);
}

}  // namespace

std::string to_text(const Answer& answer, const report::TextStyle& style) {
  std::string text = fmt::format("{}: {}, {} parameters\n{}\n\n", util::printable(answer.name),
                                 util::printable(answer.model->shape.type), parameters_text(answer.model->parameters),
                                 util::printable(job_text(answer)));
  text += bars(answer, style) + "\n" + verdict_text(answer.trial, style) + limits_text(answer) +
          kinds_text(answer, style) + changes_text(answer, style) + "\n";
  for (const std::string& note : answer.notes) text += "note: " + util::printable(note) + "\n";
  return text + "note: this is an estimate, and it has not been compared with a run on a real AMD GPU\n" +
         flags_text(answer);
}

}  // namespace gfxstack::fit
