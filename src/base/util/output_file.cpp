#include "base/util/output_file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <chrono>
#include <cstdio>
#include <mutex>
#include <set>

#include "base/util/error.hpp"
#include "base/util/text.hpp"

namespace gfxstack::util {
namespace {

constexpr std::string_view kScratchPrefix = ".partial-gfxstack-";
constexpr std::string_view kScratchLock = ".lock";

std::string scratch_prefix_of_this_host() {
  std::array<char, 65> host{};
  gethostname(host.data(), host.size() - 1);
  return std::string(kScratchPrefix) + join(split(host.data(), "/:,= "), "") + "-";
}

// An unpacked image can have folders that even their owner may not write.
void remove_tree(const Path& folder) {
  namespace fs = std::filesystem;
  std::error_code error;
  fs::remove_all(folder, error);
  if (!error) return;
  for (fs::recursive_directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error))
    if (std::error_code ignored; fs::is_directory(entry->symlink_status(ignored)))
      fs::permissions(entry->path(), fs::perms::owner_all, fs::perm_options::add, ignored);
  fs::remove_all(folder, error);
}

// A cluster's file system may not show one node's locks to another, so another host's folder must also be old.
bool is_abandoned(const Path& folder) {
  constexpr std::chrono::days kAgeOfForeignScratch(7);
  struct stat status{};
  if (lstat(folder.c_str(), &status) != 0 || !S_ISDIR(status.st_mode) || status.st_uid != geteuid()) return false;
  const bool is_old =
      std::chrono::system_clock::from_time_t(status.st_mtime) + kAgeOfForeignScratch < std::chrono::system_clock::now();
  const std::string name = folder.filename();
  if (!is_old && name.substr(0, name.rfind('-') + 1) != scratch_prefix_of_this_host()) return false;
  const File lock(::open((folder / kScratchLock).c_str(), O_RDWR | O_CLOEXEC), "");
  return lock.descriptor() < 0 ? is_old : flock(lock.descriptor(), LOCK_EX | LOCK_NB) == 0;
}

// Looks at each folder once in a run, since a cache makes a scratch folder for every entry.
void remove_abandoned_scratch(const Path& parent) {
  static std::mutex mutex;
  static std::set<Path> visited;
  const std::scoped_lock lock(mutex);
  if (!visited.insert(parent).second) return;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(parent, error), end; !error && entry != end; entry.increment(error))
    if (entry->path().filename().string().starts_with(kScratchPrefix) && is_abandoned(entry->path()))
      remove_tree(entry->path());
}

}  // namespace

ScratchFolder::ScratchFolder(const Path& parent) {
  remove_abandoned_scratch(parent);
  std::string name = (parent / (scratch_prefix_of_this_host() + "XXXXXX")).string();
  if (mkdtemp(name.data()) == nullptr) throw errno_error("cannot write in " + parent.string());
  path_ = name;
  // The file gets its name only once it is locked, or another run could take the folder for abandoned.
  const Path unlocked = path_ / ".unlocked";
  lock_ = File(::open(unlocked.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600), unlocked);
  if (flock(lock_.descriptor(), LOCK_EX | LOCK_NB) == 0) std::rename(unlocked.c_str(), (path_ / kScratchLock).c_str());
}

ScratchFolder::~ScratchFolder() {
  // NFS cannot remove a folder that holds an open file.
  lock_ = File();
  remove_tree(path_);
}

FolderLock::FolderLock(const Path& folder) : folder_(File::open(folder.empty() ? "." : folder)) {
  while (flock(folder_.descriptor(), LOCK_EX) != 0 && errno == EINTR) throw_if_interrupted();
}

Path real_path(const Path& path) {
  constexpr int kMostLinks = 40;
  Path real = std::filesystem::absolute(path);
  std::error_code error;
  for (int links = 0; links < kMostLinks; ++links) {
    if (!real.has_filename()) real = real.parent_path();
    if (!std::filesystem::is_symlink(real, error)) {
      const Path canonical = std::filesystem::weakly_canonical(real, error);
      return error ? real : canonical.has_filename() ? canonical : canonical.parent_path();
    }
    real = real.parent_path() / std::filesystem::read_symlink(real);
  }
  throw Error(path.string() + " is a loop of symbolic links");
}

bool lies_within(const Path& inner, const Path& outer) {
  std::error_code ignored;
  for (Path each = real_path(inner);; each = each.parent_path()) {
    if (std::filesystem::equivalent(each, outer, ignored)) return true;
    if (!each.has_relative_path()) return false;
  }
}

void replace_file(const Path& made, const Path& destination) {
  throw_if_interrupted();
  if (struct stat old{}; stat(destination.c_str(), &old) == 0) {
    // Only root can give a file away, but its owner can often keep its group. If not, the group must not gain access.
    const bool keeps_group =
        chown(made.c_str(), old.st_uid, old.st_gid) == 0 || chown(made.c_str(), geteuid(), old.st_gid) == 0;
    chmod(made.c_str(), old.st_mode & (keeps_group ? 07777U : 0707U));
  }
  if (std::rename(made.c_str(), destination.c_str()) != 0) throw errno_error("cannot write " + destination.string());
}

void write_file_atomically(const Path& path, std::string_view content) {
  // Renaming over /dev/stdout or a pipe would replace it.
  std::error_code ignored;
  if (std::filesystem::is_other(path, ignored) ||
      matches_any({"/dev/std*", "/dev/fd/*", "/proc/*/fd/*"}, path.string())) {
    write_file(path, content);
    return;
  }
  const PendingOutput output(path);
  write_file(output.path(), content);
  output.commit();
}

}  // namespace gfxstack::util
