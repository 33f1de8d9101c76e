#include "commands/doctor/folders.hpp"

#include <sys/statvfs.h>
#include <unistd.h>

#include "base/util/file.hpp"
#include "domain/catalogue/libraries.hpp"

namespace gfxstack::doctor {
namespace {

namespace fs = std::filesystem;

// The folder, or else the nearest above it, in which it would have to be made.
util::Path nearest_existing(const std::string& path) {
  std::error_code ignored;
  util::Path folder = fs::absolute(path, ignored);
  while (folder.has_relative_path() && !fs::exists(folder, ignored)) folder = folder.parent_path();
  return fs::weakly_canonical(folder, ignored);
}

void note_file_system(const util::Path& on_host, const Subject& subject, CacheFolder& cache) {
  const host::Mount* mount = subject.surroundings.mount_of(on_host.string());
  if (mount != nullptr && mount->is_remote()) cache.remote_type = mount->type;
}

// What lies in the image itself is for the rule unwritable-cache.
void look_in_container(const Subject& subject, CacheFolder& cache) {
  const engine::Container::Mount* holder = nullptr;
  for (const engine::Container::Mount& mount : subject.container->mounts)
    if ((cache.path + "/").starts_with(mount.destination + "/") &&
        (holder == nullptr || mount.destination.size() > holder->destination.size()))
      holder = &mount;
  cache.is_writable = holder != nullptr ? holder->is_writable : !subject.container->is_read_only;
  if (holder != nullptr) note_file_system(holder->source, subject, cache);
}

void look_here(const Subject& subject, CacheFolder& cache) {
  const util::Path folder = nearest_existing(cache.path);
  std::error_code ignored;
  cache.is_writable = fs::is_directory(folder, ignored) && access(folder.c_str(), W_OK | X_OK) == 0;
  note_file_system(subject.root.is_live() ? folder : util::Path(cache.path), subject, cache);
}

void add_disk(Disk disk, std::vector<Disk>& disks) {
  struct statvfs status{};
  if (disk.path.empty() || statvfs(disk.path.c_str(), &status) != 0) return;
  disk.free_bytes = std::uint64_t{status.f_bavail} * status.f_frsize;
  if (status.f_files > 0) disk.free_inodes = status.f_favail;
  disks.push_back(std::move(disk));
}

}  // namespace

std::vector<CacheFolder> cache_folders(const Subject& subject, const data::DataFiles& data) {
  std::string home = subject.root.is_live() || subject.container ? subject.caller.variable("HOME").value_or("") : "";
  if (home.empty() && subject.container && subject.container->uid == 0) home = "/root";
  std::vector<CacheFolder> caches;
  const catalogue::Libraries libraries(data);
  for (const catalogue::Library& library : libraries.all()) {
    if (subject.image && !subject.image->caching_libraries.contains(library.name)) continue;
    for (const auto& [variable, in_home] : library.caches) {
      CacheFolder cache{library.name, variable, subject.caller.variable(variable).value_or("")};
      if (cache.path.empty() && home.empty()) continue;
      if (cache.path.empty()) cache.path = (util::Path(home) / in_home).string();
      (subject.container ? look_in_container : look_here)(subject, cache);
      caches.push_back(std::move(cache));
    }
  }
  return caches;
}

std::vector<Disk> disks_of(const Subject& subject) {
  std::vector<Disk> disks;
  if (const std::optional<engine::Runner>& runner = subject.runner)
    add_disk({.purpose = runner->name + "'s images",
              .path = runner->store,
              .remedy = runner->name + " system df; " + runner->name + " image prune"},
             disks);
  if (!subject.container)
    add_disk({.purpose = "temporary files",
              .path = subject.caller.variable("TMPDIR").value_or(subject.root.is_live() ? "/tmp" : ""),
              .remedy = "free some space, or: export TMPDIR=FOLDER"},
             disks);
  return disks;
}

}  // namespace gfxstack::doctor
