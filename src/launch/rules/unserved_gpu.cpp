#include <fmt/core.h>

#include "host/overrides.hpp"
#include "host/own_gpus.hpp"
#include "launch/rule.hpp"
#include "util/lists.hpp"
#include "util/text.hpp"

namespace gfxstack::launch {
namespace {

std::string override_command(const Situation& situation, const Gpus& gpus, const Gpus& lesser,
                             const std::string& value) {
  const Gpus visible = situation.host.visible();
  if (gpus.size() == visible.size())
    return fmt::format("export {0}={1}\nfor a container: --env {0}={1}", host::kOverride, value);
  if (gpus.size() + lesser.size() == visible.size() || !situation.image->reads_numbered_overrides())
    return fmt::format("{0}; export {1}={2}\nor: gfxstack run {3} --env {1}={2}",
                       host::command_to_keep(situation.host, gpus), host::kOverride, value,
                       util::shell_quote(situation.image->name));
  std::string command = "export";
  for (const host::Gpu* gpu : gpus)
    command += fmt::format(" {}_{}={}", host::kOverride, gpu->override_index.value_or(0), value);
  return command;
}

// The first that applies, from the least work to the most.
std::string remedy(const Situation& situation, const Gpus& gpus) {
  const ImageFacts& image = *situation.image;
  const Coverage own = image.coverage_of(gpus[0]->target);
  const Gpus lesser = host::lesser_gpus(situation.host.visible());
  const bool is_lesser = util::has(lesser, gpus[0]);
  // Nobody wants to give up a card for the processor's graphics, or to mend those beside a card.
  Gpus others = situation.host.visible();
  std::erase_if(others, [&](const host::Gpu* gpu) {
    if (util::has(lesser, gpu) && (is_lesser || !own.safe_override.empty())) return true;
    return !is_lesser && image.coverage_of(gpu->effective_target).verdict < report::Support::partial;
  });
  if (!others.empty())
    return fmt::format("hide it: {}\n`gfxstack run` passes only the GPUs that the image serves",
                       host::command_to_keep(situation.host, others));
  if (!own.safe_override.empty()) return override_command(situation, gpus, lesser, own.safe_override);
  if (!own.wheels.empty()) return "in the image: " + util::join(own.wheels, " && ");
  return "build an image for this host: gfxstack init my-stack --gpu host --stack pytorch && gfxstack build my-stack";
}

void check(const Situation& situation, Findings& findings) {
  if (!situation.image) return;
  for (const Gpus& gpus : alike_gpus(situation.host)) {
    const host::Gpu& gpu = *gpus[0];
    const Coverage coverage = situation.image->coverage_of(gpu.effective_target);
    // If only the override is in the way, bad-override says so.
    if (coverage.verdict == report::Support::covered ||
        (coverage.cannot_run && situation.image->coverage_of(gpu.target).verdict == report::Support::covered))
      continue;
    const bool is_renamed = gpu.effective_target.processor != gpu.target.processor;
    const std::string name =
        host::describe(gpus) + (is_renamed ? ", overridden to " + gpu.effective_target.processor : "");
    const std::string details = fmt::format("gfxstack check {} --gpu {}", util::shell_quote(situation.image->name),
                                            gpu.effective_target.processor);
    findings.add(coverage.cannot_run ? Severity::error : Severity::warning,
                 fmt::format("the image {} {}: it has {}", coverage.cannot_run ? "cannot serve" : "may not serve", name,
                             coverage.reason),
                 coverage.cannot_run ? remedy(situation, gpus) : details, gpus);
  }
}

}  // namespace

extern const Rule unserved_gpu{
    .entry =
        {.id = "unserved-gpu",
         .summary = "the image lacks code or kernel data for a GPU that the process sees",
         .why = "Kernels fail on that GPU, and some programs crash as they start even if they are told to use another.",
         .remedy = "the first that applies: hide the GPU, set a safe override, install its device wheel, or build an "
                   "image with --gpu host"},
    .check = check,
    .is_for_run = true,
};

std::vector<Finding> unserved_among(const std::vector<gpu::Gpu>& gpus, const ScannedImage& image,
                                    const Variables& given) {
  const Variables& setter = given.contains(host::kOverride) ? given : image.variables();
  const auto renamed = host::processor_of_override(setter.contains(host::kOverride) ? setter.at(host::kOverride) : "");
  std::vector<gpu::Target> targets;
  for (const gpu::Gpu& gpu : gpus) util::add_once(targets, renamed ? gpu::Target{*renamed} : gpu.target);
  const ImageFacts facts = image.judge(targets);
  std::vector<Finding> findings;
  for (const gpu::Target& target : targets) {
    const Coverage coverage = facts.coverage_of(target);
    if (!coverage.cannot_run) continue;
    findings.push_back(
        {.rule = std::string(unserved_gpu.entry.id),
         .message = fmt::format("the image cannot serve {}: it has {}", target.id(), coverage.reason),
         .help = coverage.safe_override.empty()
                     ? fmt::format("gfxstack check {} --gpu {}", util::shell_quote(facts.name), target.id())
                     : fmt::format("pass --env {}={}", host::kOverride, coverage.safe_override),
         .gpus = {target.id()}});
  }
  return findings;
}

}  // namespace gfxstack::launch
