// Shared memory, disks and caches.

#include <fmt/core.h>

#include "base/util/cursor.hpp"
#include "base/util/lists.hpp"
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
               subject.place == host::Place::host ? "sudo mount -o remount,size=50% /dev/shm"
               : subject.place == host::Place::apptainer
                   ? "add --bind /dev/shm"
                   : "start the container with --shm-size 16g, or with --ipc host");
}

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
          disk.remedy);
  }
}

void check_caches(const Subject& subject, Findings& findings) {
  std::map<std::string, std::vector<const CacheFolder*>> by_fault;
  for (const CacheFolder& cache : subject.caches) {
    if (!cache.is_writable)
      by_fault["cannot be written"].push_back(&cache);
    else if (!cache.remote_type.empty())
      by_fault["would be on " + cache.remote_type + ", where locks fail or are slow"].push_back(&cache);
  }
  for (const auto& [fault, caches] : by_fault) {
    std::vector<std::string> places;
    std::string command = "export";
    for (const CacheFolder* cache : caches) {
      places.push_back(fmt::format("{} ({})", cache->path, cache->variable));
      command += fmt::format(" {}=\"/tmp/$(id -u)-{}\"", cache->variable, util::lower(cache->library));
    }
    findings.add(Severity::warning, fmt::format("the kernel cache in {} {}", util::join_words(places, "and"), fault),
                 command);
  }
}

}  // namespace

extern const Rule small_shared_memory{
    .entry = {.id = "small-shared-memory",
              .summary = "/dev/shm is as small as engines make it by default",
              .why = "RCCL and PyTorch's data loaders pass data through it, and fail when its 64 MiB are full.",
              .remedy = "start the container with --shm-size or --ipc host, or with `gfxstack run`"},
    .check = check_shared_memory,
};

extern const Rule low_disk{
    .entry = {.id = "low-disk",
              .summary = "the engine's store or the temporary folder is nearly out of bytes or inodes",
              .why = "A ROCm image has tens of gigabytes in hundreds of thousands of files. Running out of either "
                     "reads `no space left on device`.",
              .remedy = "remove unused images, or move the folder"},
    .check = check_disks,
};

extern const Rule bad_cache_folder{
    .entry = {.id = "bad-cache-folder",
              .summary = "a folder for compiled kernels is read-only, someone else's, or on a network file system",
              .why = "MIOpen then fails with an SQLite error, and Triton and aiter with a permission error, at the "
                     "first kernel.",
              .remedy = "point the variables at local storage"},
    .check = check_caches,
};

}  // namespace gfxstack::doctor
