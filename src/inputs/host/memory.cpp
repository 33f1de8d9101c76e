#include "inputs/host/memory.hpp"

#include <algorithm>
#include <cerrno>

#include "base/util/cursor.hpp"
#include "base/util/text.hpp"
#include "inputs/host/card.hpp"
#include "inputs/host/kernel_text.hpp"
#include "inputs/host/topology.hpp"

namespace gfxstack::host {
namespace {

using Size = std::optional<std::uint64_t>;

// RAM that a GPU takes cannot be swapped, so the last of it is not offered.
constexpr std::uint64_t kKeptForTheHost = util::kGiB;

std::uint64_t minus(std::uint64_t a, std::uint64_t b) { return a - std::min(a, b); }

Size least(Size a, Size b) { return a && b ? std::min(a, b) : a ? a : b; }

// The only figure that the kernel has for one partition.
Size used_by_processes(const Sysroot& root, const Gpu& gpu) {
  const std::string folder = std::string(kKfdFolder) + "/proc";
  const auto processes = root.numbered(folder);
  if (!processes || !gpu.kfd_id) return std::nullopt;
  std::uint64_t sum = 0;
  for (const unsigned id : *processes) {
    const FileText file = root.read(folder + "/" + std::to_string(id) + "/vram_" + std::to_string(*gpu.kfd_id));
    if (file.error == ENOENT) continue;  // it has ended, or cannot use this GPU
    const Size used = parse_quantity(util::trim(file.text));
    if (!used || __builtin_add_overflow(sum, *used, &sum)) return std::nullopt;
  }
  return sum;
}

Size used_bytes(const Sysroot& root, const Gpu& gpu) {
  if (gpu.partition || (gpu.unified_memory && !gpu.integrated)) return used_by_processes(root, gpu);
  if (gpu.pool == Pool::system) return root.number(card_folder(gpu) + "mem_info_gtt_used");
  if (const Size used = root.number(card_folder(gpu) + "mem_info_vram_used")) return used;
  return root.number(node_folder(gpu.node) + "/mem_banks/0/used_memory");
}

// The tightest limit of our cgroup (version 2) and those above it. Idle file pages give way, so they are not use.
Size cgroup_headroom(const Sysroot& root) {
  const std::string groups = root.read("/proc/self/cgroup").text;
  const std::string entry = util::header_value(groups, "0");
  if (!entry.starts_with(":/") || util::contains(entry, "/..")) return std::nullopt;
  Size headroom;
  for (std::string group = entry.substr(entry == ":/" ? 2 : 1);; group.resize(group.rfind('/'))) {
    const std::string files = "/sys/fs/cgroup" + group + "/memory.";
    if (const Size limit = root.number(files + "max")) {
      const Size idle = Properties(root.read(files + "stat").text).quantity("inactive_file");
      headroom = least(headroom, minus(*limit, minus(root.number(files + "current").value_or(0), idle.value_or(0))));
    }
    if (group.empty()) return headroom;
  }
}

}  // namespace

Size available_ram(const Sysroot& root) {
  return least(meminfo_bytes(root.read("/proc/meminfo").text, "MemAvailable"), cgroup_headroom(root));
}

Size spare_ram(Size available) { return available ? Size(minus(*available, kKeptForTheHost)) : std::nullopt; }

std::optional<std::uint64_t> read_free_bytes(const Sysroot& root, const Gpu& gpu) {
  if (!gpu.total_bytes || gpu.pool == Pool::unknown) return std::nullopt;
  const Size used = used_bytes(root, gpu);
  // The bank leaves out small reserves that count as used; far more than that is not a figure for this pool.
  if (!used || *used > *gpu.total_bytes + *gpu.total_bytes / 16) return std::nullopt;
  const std::uint64_t unused = minus(*gpu.total_bytes, *used);
  return gpu.pool == Pool::system ? least(unused, spare_ram(available_ram(root))) : unused;
}

}  // namespace gfxstack::host
