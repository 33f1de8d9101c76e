#include "inputs/host/device_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

#include "base/util/lists.hpp"
#include "base/util/text.hpp"

namespace gfxstack::host {
namespace {

bool is_given_to(const Caller& caller, const std::string& path) {
  return !caller.device_files || caller.device_files->contains(path) ||
         caller.device_files->contains(std::string(util::parent_path(path)));
}

Access access_by_mode(const DeviceFile& file, const Caller& caller) {
  constexpr unsigned kReadWrite = 06;
  const unsigned shift = caller.uid == file.owner ? 6 : util::has(caller.groups, file.group) ? 3 : 0;
  return caller.uid == 0 || (file.mode >> shift & kReadWrite) == kReadWrite ? Access::granted : Access::denied;
}

Access access_by_kernel(const std::string& located, const DeviceFile& file, const Caller& caller) {
  if (faccessat(AT_FDCWD, located.c_str(), R_OK | W_OK, AT_EACCESS) == 0) return Access::granted;
  // Only a plain file that stands for a device is affected by a read-only mount.
  if (errno == EROFS) return access_by_mode(file, caller);
  if (errno != EPERM) return Access::denied;
  // An old seccomp profile answers EPERM to the call behind AT_EACCESS, whatever the file.
  if (access(located.c_str(), R_OK | W_OK) == 0) return Access::granted;
  return errno == EPERM ? Access::blocked : Access::denied;
}

}  // namespace

DeviceFile examine_device(const Sysroot& root, const Caller& caller, const std::string& path) {
  const std::string located = root.locate(path);
  struct stat status{};
  if (stat(located.c_str(), &status) != 0)
    return {.path = path, .access = errno == EACCES ? Access::denied : Access::missing};
  // What an engine leaves when it is told to mount a device that the host lacks.
  if (S_ISDIR(status.st_mode)) return {.path = path};
  DeviceFile file{
      .path = path, .on_host = true, .owner = status.st_uid, .group = status.st_gid, .mode = status.st_mode & 0777U};
  if (is_given_to(caller, path))
    file.access = caller.is_this_process ? access_by_kernel(located, file, caller) : access_by_mode(file, caller);
  return file;
}

std::string_view name_of(Access access) {
  switch (access) {
    case Access::missing:
      return "missing";
    case Access::denied:
      return "denied";
    case Access::blocked:
      return "blocked";
    case Access::granted:
      return "granted";
  }
  return {};
}

}  // namespace gfxstack::host
