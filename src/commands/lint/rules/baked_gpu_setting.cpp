#include <fmt/core.h>
#include "commands/lint/rule.hpp"
#include "inputs/host/masks.hpp"
#include "inputs/host/overrides.hpp"

namespace gfxstack::lint {
namespace {

void check_baked(const Subject& subject, Findings& findings) {
  if (!subject.trace.is_shipped) return;
  for (const auto& [name, index] : subject.trace.environment) {
    const dockerfile::Setting& setting = subject.trace.settings[index];
    const std::string& value = setting.value;
    const bool is_mask = host::is_mask(name) && (name != host::kCudaMask || subject.is_for_rocm);
    // A definition's ${NAME:-default} or ${NAME} passes the host's own on.
    if ((!is_mask && name != host::kOverride) ||
        (!is_known(value) && subject.recipe.kind == dockerfile::Recipe::Kind::definition))
      continue;
    const std::optional<std::string> processor = host::processor_of_override(value);
    const bool is_sound = is_mask ? !host::hides_every_gpu(name, value) ||
                                        (name == host::kCudaMask && subject.trace.environment.contains(host::kHipMask))
                                  : processor && subject.knowledge.gpus.find(*processor) != nullptr;
    if (is_sound || !is_known(value))
      findings.add(Severity::warning,
                   fmt::format("{}={} is in the image, so it {} on every host", name, shown(value),
                               is_mask ? "chooses the GPUs" : "renames every GPU"),
                   setting.span);
    else
      findings.add(Severity::error, fmt::format("{}={} leaves HIP with no GPU", name, shown(value)), setting.span,
                   "leave it unset; an empty value counts as set");
  }
}

}  // namespace

extern const Rule baked_gpu_setting{
    .id = "baked-gpu-setting",
    .summary = "HSA_OVERRIDE_GFX_VERSION or a *_VISIBLE_DEVICES variable is set in the image, or is malformed",
    .why = "These variables describe one host. Set in an image, they apply to every host.",
    .remedy = "remove it from the image, and set it when starting the container on the hosts that need it",
    .bad =
        "FROM rocm/dev-ubuntu-24.04:7.2.4\n"
        "ENV HSA_OVERRIDE_GFX_VERSION=10.3.0\n",
    .good =
        "FROM rocm/dev-ubuntu-24.04:7.2.4\n"
        "ENV RAY_EXPERIMENTAL_NOSET_HIP_VISIBLE_DEVICES=1\n",
    .check = check_baked,
};

}  // namespace gfxstack::lint
