#include "base/util/lists.hpp"
#include "commands/doctor/rule.hpp"
#include "inputs/host/own_gpus.hpp"

namespace gfxstack::doctor {
namespace {

void check_mixed_gpus(const Subject& subject, Findings& findings) {
  const Gpus visible = subject.host.visible();
  const Gpus lesser = host::lesser_gpus(visible);
  Gpus better = visible;
  std::erase_if(better, [&](const host::Gpu* gpu) { return util::has(lesser, gpu); });
  for (const host::Gpu& gpu : subject.host.gpus) {
    const std::string name = host::describe({&gpu});
    const std::string keep_away =
        "leave out its render node, as `gfxstack run` does; newer runtimes fail on it even when it is hidden";
    if (util::has(lesser, &gpu)) {
      findings.add(
          Severity::warning,
          (gpu.pre_vega ? "the pre-Vega " : "the integrated ") + name + " is visible, as HIP's device " +
              std::to_string(*gpu.hip_index) + ", beside " + host::describe(better),
          {&gpu},
          variable_help(subject, host::command_to_keep(subject.host, better) + (gpu.pre_vega ? "\n" + keep_away : "")));
    } else if (gpu.pre_vega && gpu.hip_index) {
      findings.add(Severity::warning, name + " is older than Vega, and recent ROCm does not start with it", {&gpu},
                   "use a Vulkan build of the program, or a newer GPU");
    } else if (gpu.pre_vega && gpu.rocr_index && !visible.empty()) {
      findings.add(Severity::note, "the pre-Vega " + name + " is masked, but can still be opened", {&gpu}, keep_away);
    }
  }
}

}  // namespace

extern const Rule mixed_gpus{
    .id = "mixed-gpus",
    .summary = "an integrated or pre-Vega GPU is visible beside a better one",
    .why =
        "The weaker GPU may be device 0. Programs that load code for every visible GPU also crash on it, whichever GPU "
        "they use.",
    .remedy = "keep only the discrete GPUs, with ROCR_VISIBLE_DEVICES or `gfxstack run`",
    .bad =
        "gpu gfx1036\n"
        "gpu gfx1100\n",
    .good =
        "gpu gfx1036\n"
        "gpu gfx1100\n"
        "env ROCR_VISIBLE_DEVICES=1\n",
    .check = check_mixed_gpus,
};

}  // namespace gfxstack::doctor
