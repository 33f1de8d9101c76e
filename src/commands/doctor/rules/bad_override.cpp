#include <fmt/core.h>

#include "base/util/lists.hpp"
#include "base/util/text.hpp"
#include "commands/doctor/rule.hpp"
#include "domain/gpu/override.hpp"
#include "inputs/host/overrides.hpp"

namespace gfxstack::doctor {
namespace {

// An override for one card also renames the others.
std::string how_to_undo(const Subject& subject, const Gpus& gpus) {
  const std::string& variable = gpus[0]->override_variable;
  // What the image sets cannot be unset from outside.
  std::string command = subject.baked.contains(variable)
                            ? fmt::format("export {}={}", variable, host::override_for(gpus[0]->target.processor))
                            : "unset " + variable;
  for (const host::Gpu* other : subject.host.visible()) {
    const gpu::Processor* processor = subject.table.find(other->target.processor);
    if (other->override_variable == variable && !util::has(gpus, other) && processor != nullptr &&
        util::has(processor->runs_code_for, other->effective_target.processor))
      command += fmt::format("; export {}_{}={}", host::kOverride, other->override_index.value_or(0),
                             host::override_for(other->effective_target.processor));
  }
  return command;
}

void check_gpus(const Subject& subject, const Gpus& gpus, Findings& findings) {
  const host::Gpu& gpu = *gpus[0];
  const std::string& named = gpu.effective_target.processor;
  const gpu::Processor* real = subject.table.find(gpu.target.processor);
  const gpu::Processor* other = subject.table.find(named);
  if (named == gpu.target.processor || gpu.target.processor.empty()) return;
  const auto add = [&](Severity severity, std::string_view consequence) {
    findings.add(severity,
                 fmt::format("{}={} makes {} report itself as {}, {}", gpu.override_variable,
                             util::shell_quote(*subject.caller.variable(gpu.override_variable)), host::describe(gpus),
                             named, consequence),
                 gpus, variable_help(subject, how_to_undo(subject, gpus), gpu.override_variable));
  };
  if (gpu.override_variable != host::kOverride && subject.image && !subject.image->reads_numbered_overrides) {
    findings.add(Severity::error,
                 fmt::format("the image's ROCm {} does not read {}", subject.image->rocm, gpu.override_variable), gpus,
                 variable_help(
                     subject,
                     fmt::format("unset {}; {}; export {}={}", gpu.override_variable,
                                 host::command_to_keep(subject.host, gpus), host::kOverride, host::override_for(named)),
                     gpu.override_variable));
    return;
  }
  const bool has_own_code = subject.image && subject.image->coverage_of(gpu.target).verdict == report::Support::covered;
  const bool has_named_code = subject.image && !subject.image->coverage_of(gpu.effective_target).cannot_run;
  const gpu::OverrideEffect effect = gpu::judge_override(gpu.target.processor, named, has_own_code, has_named_code);
  if (effect == gpu::OverrideEffect::other_generation) return add(Severity::error, "which is of another generation");
  if (effect == gpu::OverrideEffect::loses_code)
    return add(Severity::error, "which the image does not serve, although it serves the GPU itself");
  if (effect == gpu::OverrideEffect::needless)
    return add(Severity::warning, "although the image has code for the GPU itself");
  if (real == nullptr || other == nullptr || util::has(real->runs_code_for, named)) return;
  if (real->generic.empty() || real->generic != other->generic)
    return add(Severity::warning, "which has other instructions");
  add(Severity::note, "which is of its family but differs in details, so some kernels may fail");
}

void check_bad_override(const Subject& subject, Findings& findings) {
  add_faults(host::Fault::Kind::override, subject, findings);
  for (const Gpus& gpus : alike_gpus(subject.host)) check_gpus(subject, gpus, findings);
}

}  // namespace

extern const Rule bad_override{
    .id = "bad-override",
    .summary = "HSA_OVERRIDE_GFX_VERSION is malformed, is not needed, or names an incompatible GPU",
    .why =
        "The variable makes every GPU report another target, and HIP then loads that target's code. An empty value "
        "keeps HIP from starting.",
    .remedy = "unset it; where only one GPU needs it, set HSA_OVERRIDE_GFX_VERSION_N for that one",
    .bad =
        "gpu gfx1100\n"
        "env HSA_OVERRIDE_GFX_VERSION=10.3.0\n",
    .good =
        "gpu gfx1031\n"
        "env HSA_OVERRIDE_GFX_VERSION=10.3.0\n",
    .check = check_bad_override,
    .properties = {.is_for_run = true},
};

}  // namespace gfxstack::doctor
