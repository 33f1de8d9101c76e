#include <fmt/core.h>

#include <algorithm>

#include "base/util/text.hpp"
#include "commands/fit/machine.hpp"
#include "inputs/host/memory.hpp"
#include "inputs/host/pick.hpp"

namespace gfxstack::fit {
namespace {

using Gpus = std::vector<const host::Gpu*>;

void leave_out_unusable(host::Host& host, const Objection& objection, Machine& machine) {
  for (host::Gpu& gpu : host.gpus) {
    if (!gpu.hip_index) continue;
    const std::string reason =
        gpu.free_bytes || gpu.total_bytes ? objection(gpu.effective_target) : "its memory is not known";
    if (reason.empty() && !gpu.free_bytes)
      machine.notes.push_back(fmt::format(
          "the free memory of GPU {} is not known, so all of its memory is taken to be free", *gpu.hip_index));
    if (reason.empty()) continue;
    machine.notes.push_back(fmt::format("GPU {} ({}) is left out: {}", *gpu.hip_index, gpu.target.processor, reason));
    gpu.hip_index.reset();
  }
}

Selection selection_of(const host::Host& host, const Gpus& gpus, std::optional<double> spare_ram) {
  const auto shares_ram = [](const host::Gpu* gpu) { return gpu->pool == host::Pool::system; };
  const auto sharers = static_cast<double>(std::ranges::count_if(gpus, shares_ram));
  Selection selection{.count = gpus.size(), .mask = hip_mask_for(host, gpus)};
  for (const host::Gpu* gpu : gpus) {
    auto bytes = static_cast<double>(gpu->free_bytes.value_or(gpu->total_bytes.value_or(0)));
    if (shares_ram(gpu) && spare_ram) bytes = std::min(bytes, *spare_ram / sharers);
    selection.devices.push_back({{{gpu->target.processor}, gpu->product},
                                 gpu->hip_index,
                                 bytes,
                                 shares_ram(gpu),
                                 std::max(bytes, static_cast<double>(gpu->total_bytes.value_or(0))),
                                 gpu->free_bytes.has_value()});
  }
  return selection;
}

}  // namespace

Machine host_machine(host::Host host, std::optional<std::size_t> count, const Objection& objection) {
  Machine machine;
  leave_out_unusable(host, objection, machine);
  const Gpus usable = host.visible();
  if (usable.size() < count.value_or(1)) {
    if (!host.runtime_starts()) machine.notes.push_back(host.failures.front().message);
    machine.notes.insert(machine.notes.begin(), "this host has " + util::count_of(usable.size(), "usable GPU"));
    throw util::Error(util::join(machine.notes, "; "), "name the GPUs to ask about, as in --gpu mi300x --count 2");
  }
  if (const std::optional<std::uint64_t> spare = host::spare_ram(host.available_ram_bytes))
    machine.spare_ram = static_cast<double>(*spare);

  // An integrated GPU would slow discrete ones down, so it joins them only if --count needs it.
  const auto discrete = static_cast<std::size_t>(std::ranges::count(usable, false, &host::Gpu::integrated));
  const std::size_t least = count.value_or(1);
  for (std::size_t size = least; size <= std::max(discrete, least); ++size)
    (count && size > least ? machine.larger : machine.allowed)
        .push_back(selection_of(host, pick(host, size, 0), machine.spare_ram));
  if (least <= discrete && discrete < usable.size())
    machine.notes.emplace_back("integrated graphics are left out; to ask about them, hide the other GPUs with a mask");
  return machine;
}

}  // namespace gfxstack::fit
