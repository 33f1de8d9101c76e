#include "commands/run/choice.hpp"

#include <fmt/core.h>

#include "base/util/lists.hpp"
#include "base/util/text.hpp"
#include "inputs/host/kernel_text.hpp"
#include "inputs/host/own_gpus.hpp"
#include "inputs/host/pick.hpp"

namespace gfxstack::run {
namespace {

void keep_only(const doctor::Gpus& kept, host::Host& host) {
  for (host::Gpu& gpu : host.gpus) {
    if (!gpu.hip_index || util::has(kept, &gpu)) continue;
    gpu.hip_index.reset();
    gpu.hidden = host::Hidden::no_render_node;
  }
}

void leave_out(const doctor::Gpus& unwanted, std::string_view reason, host::Host& host, const Notify& notify) {
  doctor::Gpus kept = host.visible();
  std::erase_if(kept, [&](const host::Gpu* gpu) { return util::has(unwanted, gpu); });
  if (unwanted.empty() || kept.empty()) return;
  notify(fmt::format("leaving out {}: {}", host::describe(unwanted), reason));
  keep_only(kept, host);
}

void keep_kinds(const std::vector<gpu::Gpu>& kinds, host::Host& host) {
  doctor::Gpus kept = host.visible();
  std::erase_if(kept, [&](const host::Gpu* gpu) {
    return std::ranges::none_of(kinds,
                                [&](const gpu::Gpu& kind) { return kind.target.processor == gpu->target.processor; });
  });
  if (kept.empty())
    throw util::Error(fmt::format("no visible GPU is {}", util::join_words(gpu::target_ids(kinds), "or")),
                      "this process sees " + host::describe(host.visible()));
  keep_only(kept, host);
}

void keep_that_of_task(doctor::Subject& subject) {
  const doctor::Gpus gpus = subject.host.visible();
  const auto task = host::parse_index(subject.caller.variable("SLURM_LOCALID").value_or(""));
  if (!task) throw util::Error("--per-task needs SLURM_LOCALID", "start it with srun");
  // With --gpus-per-task, Slurm has chosen already.
  if (gpus.size() == 1) return;
  if (*task >= gpus.size())
    throw util::Error(fmt::format("task {} of this node has no GPU of its own: there are {}", *task, gpus.size()),
                      fmt::format("pass srun --ntasks-per-node={}", gpus.size()));
  keep_only({gpus[*task]}, subject.host);
}

}  // namespace

host::Caller launching_caller(const doctor::Variables& given, const Notify& notify) {
  host::Caller caller = host::Caller::this_process();
  if (host::has_slurm_double_mask(caller)) {
    const std::string list = *caller.variable(host::kRocrMask);
    for (const char* twin : {host::kHipMask, host::kCudaMask, host::kOpenClMask})
      if (caller.variable(twin) == list) caller.variables.erase(twin);
  }
  for (const auto& [name, value] : given) caller.variables[name] = value;
  std::erase_if(caller.variables, [&](const auto& variable) {
    const bool is_empty = doctor::is_override(variable.first) && variable.second.empty();
    if (is_empty) notify(variable.first + " is empty, which HIP cannot start with, so it is not passed on");
    return is_empty;
  });
  return caller;
}

void choose_gpus(const GpuRequest& gpu_request, doctor::Subject& subject, const Notify& notify) {
  host::Host& host = subject.host;
  if (host.visible().empty()) return;
  if (!gpu_request.kinds.empty()) keep_kinds(gpu_request.kinds, host);
  if (subject.image) {
    doctor::Gpus unserved = host.visible();
    std::erase_if(unserved,
                  [&](const host::Gpu* gpu) { return !subject.image->coverage_of(gpu->effective_target).cannot_run; });
    leave_out(unserved, "the image cannot serve it", host, notify);
  }
  const bool has_chosen = !gpu_request.kinds.empty() || std::ranges::count(host.masks, true, &host::Mask::applied) > 0;
  if (!has_chosen)
    leave_out(host::lesser_gpus(host.visible()),
              "there is a better GPU; to keep this one, name it in --gpu or HIP_VISIBLE_DEVICES", host, notify);
  if (gpu_request.per_task) keep_that_of_task(subject);
  if (!gpu_request.count && gpu_request.min_free_bytes == 0) return;
  const std::size_t roomy = host::gpus_with_free(host, gpu_request.min_free_bytes).size();
  const std::size_t count = gpu_request.count.value_or(std::max<std::size_t>(roomy, 1));
  const doctor::Gpus picked = host::pick(host, count, gpu_request.min_free_bytes);
  if (picked.empty())
    throw util::Error(fmt::format("cannot pick: {} wanted, and {} suitable", util::count_of(count, "GPU"), roomy),
                      "`gfxstack gpus` lists them");
  keep_only(picked, host);
}

}  // namespace gfxstack::run
