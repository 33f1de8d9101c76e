#include <fmt/core.h>
#include "base/util/cursor.hpp"
#include "base/util/text.hpp"
#include "commands/doctor/rule.hpp"

namespace gfxstack::doctor {
namespace {

void check_shared_memory(const Subject& subject, Findings& findings) {
  const std::optional<std::uint64_t> size = subject.shared_memory_bytes;
  if (!size || *size >= 256 * util::kMiB) return;
  const bool is_shared = subject.host.visible().size() > 1;
  findings.add(is_shared ? Severity::warning : Severity::note,
               fmt::format("/dev/shm has {} MiB, too little for {}", *size / util::kMiB,
                           is_shared ? "RCCL between GPUs" : "PyTorch's data loaders"),
               {},
               subject.place == host::Place::host ? "sudo mount -o remount,size=50% /dev/shm"
               : subject.place == host::Place::apptainer
                   ? "add --bind /dev/shm"
                   : "start the container with --shm-size 16g, or with --ipc host");
}

}  // namespace

extern const Rule small_shared_memory{
    .id = "small-shared-memory",
    .summary = "/dev/shm has the container engine's small default size",
    .why = "RCCL and PyTorch's data loaders pass data through it, and fail when its 64 MiB are full.",
    .remedy = "start the container with --shm-size or --ipc host, or with `gfxstack run`",
    .bad =
        "gpu gfx942\n"
        "gpu gfx942\n"
        "file /proc/self/mounts shm /dev/shm tmpfs size=64m 0 0\n",
    .good =
        "gpu gfx942\n"
        "gpu gfx942\n"
        "file /proc/self/mounts shm /dev/shm tmpfs size=16g 0 0\n",
    .check = check_shared_memory,
};

}  // namespace gfxstack::doctor
