#include <fmt/core.h>
#include "base/util/cursor.hpp"
#include "base/util/text.hpp"
#include "commands/doctor/rule.hpp"

namespace gfxstack::doctor {
namespace {

void check_disks(const Subject& subject, Findings& findings) {
  // Less than one layer of a ROCm image takes.
  constexpr std::uint64_t kFewestBytes = 2'000'000'000;
  constexpr std::uint64_t kFewestInodes = 50'000;
  for (const Disk& disk : subject.disks) {
    const bool lacks_bytes = disk.free_bytes < kFewestBytes;
    if (lacks_bytes || disk.free_inodes.value_or(kFewestInodes) < kFewestInodes)
      findings.add(
          Severity::warning,
          fmt::format("{}, which holds {}, has only {} free", disk.path, disk.purpose,
                      lacks_bytes ? util::human_bytes(disk.free_bytes) : util::count_of(*disk.free_inodes, "inode")),
          {}, disk.remedy);
  }
}

}  // namespace

extern const Rule low_disk{
    .id = "low-disk",
    .summary = "the engine's storage or the temporary folder is nearly out of space or inodes",
    .why =
        "A ROCm image has tens of gigabytes in hundreds of thousands of files. Running out of either space or inodes "
        "gives the error `no space left on device`.",
    .remedy = "remove unused images, or move the folder",
    .bad =
        "gpu gfx942\n"
        "temporary-folder 100m\n",
    .good =
        "gpu gfx942\n"
        "temporary-folder 9g\n",
    .check = check_disks,
};

}  // namespace gfxstack::doctor
