#include <fmt/core.h>

#include <algorithm>

#include "base/util/text.hpp"
#include "commands/lint/rule.hpp"
#include "commands/lint/target_lists.hpp"
#include "domain/gpu/match.hpp"

namespace gfxstack::lint {
namespace {

bool list_serves(const std::vector<gpu::Target>& targets, const gpu::Gpu& gpu, const gpu::Table& table) {
  const std::vector<gpu::Device> devices = gpu::devices_for(gpu.target, table);
  return std::ranges::any_of(targets, [&](const gpu::Target& code) {
    return std::ranges::any_of(devices,
                               [&](const gpu::Device& device) { return gpu::match(code, device) != gpu::Match::none; });
  });
}

void check_gpu_not_in_list(const Subject& subject, Findings& findings) {
  if (subject.gpus.empty()) return;
  const gpu::Table& table = subject.knowledge.gpus;
  for (const TargetList& list : target_lists(subject)) {
    std::vector<gpu::Gpu> lacking;
    std::ranges::copy_if(subject.gpus, std::back_inserter(lacking),
                         [&](const gpu::Gpu& gpu) { return !list_serves(list.targets, gpu, table); });
    if (lacking.empty() || !list.is_whole) continue;
    // Another step may build the same code for that GPU, and a part of a stack may be meant for fewer GPUs.
    const bool is_sure = !list.is_conditional && std::ranges::any_of(lacking, [&](const gpu::Gpu& gpu) {
      return !list_serves(subject.targets_of_recipe, gpu, table);
    });
    std::vector<std::string> listed;
    std::ranges::transform(list.targets, std::back_inserter(listed), &gpu::Target::id);
    const std::vector<std::string> ids = gpu::target_ids(lacking);
    findings
        .add(is_sure ? Severity::error : Severity::warning,
             fmt::format("this is not built for {}; its list is {}", util::join_words(ids, "or"),
                         util::join(listed, ", ")),
             list.span, fmt::format("add {} to the list", util::join_words(ids, "and")))
        .gpus = ids;
  }
}

}  // namespace

extern const Rule gpu_not_in_list{
    .id = "gpu-not-in-list",
    .summary = "a step compiles for a list of GPUs that lacks one that the image must serve",
    .why =
        "HIP loads only code that was compiled for the GPU, so the result fails on that one. The GPUs are those of "
        "--gpu, or else of the recipe's label gfxstack.gpus. It is an error if no step of the recipe builds for the "
        "GPU.",
    .remedy = "add the GPU to the list, or take the list from an ARG",
    .bad =
        "FROM rocm/dev-ubuntu-24.04:7.2.4\n"
        "LABEL gfxstack.gpus=gfx942,gfx950\n"
        "RUN hipcc --offload-arch=gfx942 app.hip\n",
    .good =
        "FROM rocm/dev-ubuntu-24.04:7.2.4\n"
        "LABEL gfxstack.gpus=gfx942,gfx950\n"
        "RUN hipcc --offload-arch=gfx942 --offload-arch=gfx950 app.hip\n",
    .check = check_gpu_not_in_list,
};

}  // namespace gfxstack::lint
