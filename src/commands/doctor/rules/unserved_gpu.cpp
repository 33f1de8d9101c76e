#include <fmt/core.h>

#include "base/util/lists.hpp"
#include "base/util/text.hpp"
#include "commands/doctor/rule.hpp"
#include "inputs/host/overrides.hpp"
#include "inputs/host/own_gpus.hpp"

namespace gfxstack::doctor {
namespace {

std::string override_command(const Subject& subject, const Gpus& gpus, const Gpus& lesser, const std::string& value) {
  const Gpus visible = subject.host.visible();
  if (gpus.size() == visible.size())
    return fmt::format("export {0}={1}\nfor a container: --env {0}={1}", host::kOverride, value);
  if (gpus.size() + lesser.size() == visible.size() || !subject.image->reads_numbered_overrides)
    return fmt::format("{0}; export {1}={2}\nor: gfxstack run {3} --env {1}={2}",
                       host::command_to_keep(subject.host, gpus), host::kOverride, value,
                       util::shell_quote(subject.image->name));
  std::string command = "export";
  for (const host::Gpu* gpu : gpus)
    command += fmt::format(" {}_{}={}", host::kOverride, gpu->override_index.value_or(0), value);
  return command;
}

std::string check_command(const ImageFacts& image, const std::string& target) {
  return fmt::format("gfxstack check {} --gpu {}", util::shell_quote(image.name), target);
}

// The first that applies, from the least work to the most.
std::string remedy(const Subject& subject, const Gpus& gpus) {
  const ImageFacts& image = *subject.image;
  const check::Service own = image.coverage_of(gpus[0]->target);
  const Gpus lesser = host::lesser_gpus(subject.host.visible());
  const bool is_lesser = util::has(lesser, gpus[0]);
  // Nobody wants to give up a card for the processor's graphics, or to fix those beside a card.
  Gpus others = subject.host.visible();
  std::erase_if(others, [&](const host::Gpu* gpu) {
    if (util::has(lesser, gpu) && (is_lesser || !own.safe_override.empty())) return true;
    return !is_lesser &&
           image.coverage_of(image.judged_as(gpu->target, gpu->effective_target)).verdict < report::Support::partial;
  });
  if (!others.empty())
    return variable_help(subject, fmt::format("hide it: {}\n`gfxstack run` passes only the GPUs that the image serves",
                                              host::command_to_keep(subject.host, others)));
  if (!own.safe_override.empty())
    return variable_help(subject, override_command(subject, gpus, lesser, own.safe_override));
  std::vector<std::string> installs;
  installs.reserve(own.device_wheels.size());
  for (const std::string& requirement : own.device_wheels)
    installs.push_back("pip install " + util::shell_quote(requirement));
  if (!installs.empty()) return "in the image: " + util::join(installs, " && ");
  return fmt::format(
      "for what to rebuild or install: {}\n"
      "or build an image for this host: gfxstack init my-stack --gpu host{} && gfxstack build my-stack",
      check_command(image, gpus[0]->target.processor), image.starter.empty() ? "" : " --stack " + image.starter);
}

void check_unserved_gpu(const Subject& subject, Findings& findings) {
  if (!subject.image) return;
  for (const Gpus& gpus : alike_gpus(subject.host)) {
    const host::Gpu& gpu = *gpus[0];
    const gpu::Target& judged = subject.image->judged_as(gpu.target, gpu.effective_target);
    const check::Service coverage = subject.image->coverage_of(judged);
    // The errors that make an image broken are shown themselves. If only the override is in the way, bad-override says
    // so.
    if (coverage.verdict == report::Support::covered || coverage.verdict == report::Support::broken ||
        (coverage.cannot_run && subject.image->coverage_of(gpu.target).verdict == report::Support::covered))
      continue;
    const std::string name =
        host::describe(gpus) + (judged.processor != gpu.target.processor ? ", overridden to " + judged.processor : "");
    findings.add(coverage.cannot_run ? Severity::error : Severity::warning,
                 fmt::format("the image {} {}: it has {}", coverage.cannot_run ? "cannot serve" : "may not serve", name,
                             coverage.reason),
                 gpus, coverage.cannot_run ? remedy(subject, gpus) : check_command(*subject.image, judged.processor));
  }
}

}  // namespace

extern const Rule unserved_gpu{
    .id = "unserved-gpu",
    .summary = "the image lacks code or kernel data for a GPU that the process sees",
    .why = "Kernels fail on that GPU, and some programs crash as they start even if they are told to use another.",
    .remedy =
        "do the first of these that applies: hide the GPU, set a safe override, install its device wheel, or build an "
        "image with --gpu host",
    .bad =
        "gpu gfx1100\n"
        "image gfx942\n",
    .good =
        "gpu gfx1100\n"
        "image gfx942,gfx1100\n",
    .check = check_unserved_gpu,
    .properties = {.is_for_run = true},
};

std::vector<Finding> unserved_among(const std::vector<gpu::Gpu>& gpus, const ScannedImage& image,
                                    const Variables& given) {
  const Variables& setter = given.contains(host::kOverride) ? given : image.variables();
  const auto renamed = host::processor_of_override(setter.contains(host::kOverride) ? setter.at(host::kOverride) : "");
  std::vector<gpu::Target> targets;
  for (const gpu::Gpu& gpu : gpus) util::add_once(targets, gpu.target);
  if (renamed) util::add_once(targets, gpu::Target{*renamed});
  const ImageFacts facts = image.judge(targets);
  std::vector<gpu::Target> judged;
  for (const gpu::Gpu& gpu : gpus)
    util::add_once(judged, facts.judged_as(gpu.target, renamed ? gpu::Target{*renamed} : gpu.target));
  std::vector<Finding> findings;
  for (const gpu::Target& target : judged) {
    const check::Service coverage = facts.coverage_of(target);
    if (!coverage.cannot_run || coverage.verdict == report::Support::broken) continue;
    findings.push_back({.rule = std::string(unserved_gpu.id),
                        .message = fmt::format("the image cannot serve {}: it has {}", target.id(), coverage.reason),
                        .help = coverage.safe_override.empty()
                                    ? check_command(facts, target.id())
                                    : fmt::format("pass --env {}={}", host::kOverride, coverage.safe_override),
                        .gpus = {target.id()}});
  }
  return findings.empty() ? image.errors_that_break(gpus) : findings;
}

}  // namespace gfxstack::doctor
