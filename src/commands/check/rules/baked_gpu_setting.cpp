#include <fmt/core.h>

#include "base/util/text.hpp"
#include "commands/check/rule.hpp"
#include "domain/gpu/override.hpp"
#include "inputs/host/masks.hpp"
#include "inputs/host/overrides.hpp"

namespace gfxstack::check {
namespace {

void check_override(const std::string& name, const Subject& subject, Findings& findings) {
  const rootfs::Variables& variables = subject.system.variables;
  const std::string setting = fmt::format("{}={}", name, variables[name]);
  const std::optional<std::string> processor = host::processor_of_override(std::string(variables[name]));
  const auto add = [&](Severity severity, const std::string& problem) -> Finding& {
    Finding& finding = findings.add(severity, setting + " " + problem);
    finding.subjects = {name};
    return finding;
  };
  if (!processor || subject.knowledge.gpus.find(*processor) == nullptr) {
    add(Severity::error, processor ? "names no known GPU, so HIP finds none"
                                   : "is not three numbers such as 10.3.0, so HIP finds no GPU")
        .help = "leave it unset; an empty value counts as set";
    return;
  }
  std::vector<std::string> foreign;
  std::vector<std::string> native;
  const bool is_served = subject.verdict_for({*processor}) != Support::missing;
  for (const gpu::Gpu& gpu : subject.asked_gpus) {
    const gpu::OverrideEffect effect = gpu::judge_override(
        gpu.target.processor, *processor, subject.verdict_for(gpu.target) == Support::covered, is_served);
    if (effect == gpu::OverrideEffect::other_generation) foreign.push_back(gpu.target.id());
    if (effect == gpu::OverrideEffect::needless) native.push_back(gpu.target.id());
  }
  if (!foreign.empty()) {
    add(Severity::error, fmt::format("makes {} run code for {}, which is of another generation",
                                     util::join_words(foreign, "and"), *processor))
        .gpus = foreign;
  } else if (!is_served) {
    add(subject.gpus_were_asked ? Severity::error : Severity::warning,
        fmt::format("makes every GPU ask for {}, which is not served", *processor));
  } else if (!native.empty()) {
    add(Severity::warning,
        fmt::format("makes {} run code for {}, though its own is there", util::join_words(native, "and"), *processor))
        .gpus = native;
  } else if (variables.is_baked(name)) {
    add(Severity::warning, fmt::format("is in the image, so every GPU on every host is taken for {}", *processor));
  }
}

void check_baked_gpu_setting(const Subject& subject, Findings& findings) {
  const rootfs::Variables& variables = subject.system.variables;
  if (variables.has(host::kOverride)) check_override(host::kOverride, subject, findings);
  for (const std::string name : host::kMasks) {
    if (!variables.has(name) || (name.starts_with("CUDA") && !subject.code.is_for_rocm())) continue;
    const std::string_view mask = variables[name];
    const bool is_read = name != host::kCudaMask || !variables.has(host::kHipMask);
    if (is_read && host::hides_every_gpu(name, std::string(mask))) {
      findings.add(Severity::error, fmt::format("{}={} hides every GPU", name, mask)).help =
          "leave it unset; an empty value counts as set";
    } else if (variables.is_baked(name)) {
      findings.add(Severity::warning,
                   fmt::format("{}={} is in the image, so it chooses the GPUs on every host", name, mask));
    }
  }
}

}  // namespace

extern const Rule baked_gpu_setting{
    .id = "baked-gpu-setting",
    .summary = "HSA_OVERRIDE_GFX_VERSION or a *_VISIBLE_DEVICES variable is set in the image, or is malformed",
    .why =
        "These variables describe one host. Set in an image, they apply to every host, where they hide GPUs or make "
        "them load another GPU's code. A malformed or empty override leaves HIP with no GPU at all.",
    .remedy = "remove it from the image, and set it when starting the container on the hosts that need it",
    .bad = "gpu gfx1031\nenv HSA_OVERRIDE_GFX_VERSION=10.3.0\n/app code=gfx1030",
    .good = "gpu gfx1031\ngiven HSA_OVERRIDE_GFX_VERSION=10.3.0\n/app code=gfx1030",
    .check = check_baked_gpu_setting,
    .properties = {.is_about_gpu_settings = true},
};

}  // namespace gfxstack::check
