// The functions that the driver puts in front of glibc's. Each has a name of its own here and glibc's as its symbol, so
// that it cannot clash with a declaration in glibc's headers.
//
// Most go straight to the kernel. dlsym does not find the old names of stat in a new glibc, and an allocator may map
// memory before dlsym can work.

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/mman.h>

#include <cstdio>

#include "stand_in/driver/accounts.hpp"
#include "stand_in/driver/hip_log.hpp"
#include "stand_in/driver/ioctls.hpp"
#include "stand_in/driver/tree.hpp"

#define HOOK(result, name, ...)                                              \
  [[gnu::visibility("default")]] result hook_##name(__VA_ARGS__) asm(#name); \
  result hook_##name(__VA_ARGS__)

// glibc's own function of that name.
#define NEXT(name) reinterpret_cast<decltype(&hook_##name)>(dlsym(RTLD_NEXT, #name))

namespace gfxstack::stand_in {
namespace {

// Returns a descriptor for a file of sysfs that says how much memory is in use, or -1 for any other file.
int open_usage(const Redirected& file) {
  const std::string_view path = file.is_ours() ? file.path() : "";
  return path.ends_with("vram_used") ? open_used_bytes(path) : -1;
}

int open_at(int folder, const char* path, int flags, unsigned mode) {
  const Redirected file(path);
  if (const int usage = open_usage(file); usage >= 0) return usage;
  // The tree is mounted read-only, and nothing is ever written to a device's file.
  if (file.is_device()) flags &= ~(O_ACCMODE | O_CREAT | O_TRUNC);
  return static_cast<int>(syscall(SYS_openat, folder, file.path(), flags, mode));
}

template <class Open>
FILE* open_stream(const char* path, const char* mode, Open open) {
  if (path != nullptr && std::string_view(path).starts_with(kHipLog)) return open_hip_log();
  const Redirected file(path);
  const int usage = open_usage(file);
  return usage >= 0 ? fdopen(usage, "r") : open(file.path(), mode);
}

int stat_at(int folder, const char* path, struct stat* status, int flags) {
  const long result = syscall(SYS_newfstatat, folder, Redirected(path).path(), status, flags);
  if (result == 0) disguise(*status);
  return static_cast<int>(result);
}

int stat_descriptor(int descriptor, struct stat* status) {
  const long result = syscall(SYS_fstat, descriptor, status);
  if (result == 0) disguise(*status);
  return static_cast<int>(result);
}

int wanted_access(const Redirected& file, int mode) { return file.is_device() ? mode & ~W_OK : mode; }

char* without_tree(char* resolved, const Redirected& file) {
  if (file.is_ours()) hide_tree(resolved);
  return resolved;
}

// GPU memory, doorbells and the page of events are all plain memory, which costs nothing until it is touched.
void* map(void* address, std::size_t size, int protection, int flags, int descriptor, long offset) {
  if ((flags & MAP_ANONYMOUS) == 0 && device_of(descriptor)) {
    flags = (flags & MAP_FIXED) | MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
    protection = PROT_READ | PROT_WRITE;
    descriptor = -1;
    offset = 0;
  }
  return at_address<void>(static_cast<std::uint64_t>(
      syscall(SYS_mmap, address, size, long{protection}, long{flags}, long{descriptor}, offset)));
}

}  // namespace

HOOK(int, open, const char* path, int flags, unsigned mode) { return open_at(AT_FDCWD, path, flags, mode); }
HOOK(int, open64, const char* path, int flags, unsigned mode) { return open_at(AT_FDCWD, path, flags, mode); }
HOOK(int, __open_2, const char* path, int flags) { return open_at(AT_FDCWD, path, flags, 0); }
HOOK(int, __open64_2, const char* path, int flags) { return open_at(AT_FDCWD, path, flags, 0); }
HOOK(int, openat, int folder, const char* path, int flags, unsigned mode) { return open_at(folder, path, flags, mode); }
HOOK(int, openat64, int folder, const char* path, int flags, unsigned mode) {
  return open_at(folder, path, flags, mode);
}
HOOK(int, __openat_2, int folder, const char* path, int flags) { return open_at(folder, path, flags, 0); }
HOOK(FILE*, fopen, const char* path, const char* mode) { return open_stream(path, mode, NEXT(fopen)); }
HOOK(FILE*, fopen64, const char* path, const char* mode) { return open_stream(path, mode, NEXT(fopen64)); }

HOOK(int, stat, const char* path, struct stat* status) { return stat_at(AT_FDCWD, path, status, 0); }
HOOK(int, stat64, const char* path, struct stat* status) { return stat_at(AT_FDCWD, path, status, 0); }
HOOK(int, __xstat, int, const char* path, struct stat* status) { return stat_at(AT_FDCWD, path, status, 0); }
HOOK(int, __xstat64, int, const char* path, struct stat* status) { return stat_at(AT_FDCWD, path, status, 0); }
HOOK(int, lstat, const char* path, struct stat* status) { return stat_at(AT_FDCWD, path, status, AT_SYMLINK_NOFOLLOW); }
HOOK(int, lstat64, const char* path, struct stat* status) { return hook_lstat(path, status); }
HOOK(int, __lxstat, int, const char* path, struct stat* status) { return hook_lstat(path, status); }
HOOK(int, __lxstat64, int, const char* path, struct stat* status) { return hook_lstat(path, status); }
HOOK(int, fstat, int descriptor, struct stat* status) { return stat_descriptor(descriptor, status); }
HOOK(int, fstat64, int descriptor, struct stat* status) { return stat_descriptor(descriptor, status); }
HOOK(int, __fxstat, int, int descriptor, struct stat* status) { return stat_descriptor(descriptor, status); }
HOOK(int, __fxstat64, int, int descriptor, struct stat* status) { return stat_descriptor(descriptor, status); }
HOOK(int, fstatat, int folder, const char* path, struct stat* status, int flags) {
  return stat_at(folder, path, status, flags);
}
HOOK(int, fstatat64, int folder, const char* path, struct stat* status, int flags) {
  return stat_at(folder, path, status, flags);
}
HOOK(int, __fxstatat, int, int folder, const char* path, struct stat* status, int flags) {
  return stat_at(folder, path, status, flags);
}
HOOK(int, __fxstatat64, int, int folder, const char* path, struct stat* status, int flags) {
  return stat_at(folder, path, status, flags);
}
HOOK(int, statx, int folder, const char* path, int flags, unsigned mask, struct statx* status) {
  const int result = NEXT(statx)(folder, Redirected(path).path(), flags, mask, status);
  if (struct stat plain{}; result == 0 && status->stx_mtime.tv_sec == test::kDeviceTime &&
                           stat_at(folder, path, &plain, flags & AT_EMPTY_PATH) == 0) {
    status->stx_mode = static_cast<std::uint16_t>(plain.st_mode);
    status->stx_rdev_major = static_cast<std::uint32_t>(plain.st_rdev >> 8U);
    status->stx_rdev_minor = plain.st_rdev & 0xFFU;
  }
  return result;
}

HOOK(int, access, const char* path, int mode) {
  const Redirected file(path);
  return static_cast<int>(syscall(SYS_faccessat, AT_FDCWD, file.path(), wanted_access(file, mode)));
}
HOOK(int, faccessat, int folder, const char* path, int mode, int flags) {
  const Redirected file(path);
  return NEXT(faccessat)(folder, file.path(), wanted_access(file, mode), flags);
}
HOOK(int, euidaccess, const char* path, int mode) { return hook_faccessat(AT_FDCWD, path, mode, AT_EACCESS); }
HOOK(int, eaccess, const char* path, int mode) { return hook_faccessat(AT_FDCWD, path, mode, AT_EACCESS); }

HOOK(long, readlinkat, int folder, const char* path, char* target, std::size_t size) {
  return syscall(SYS_readlinkat, folder, Redirected(path).path(), target, size);
}
HOOK(long, readlink, const char* path, char* target, std::size_t size) {
  return hook_readlinkat(AT_FDCWD, path, target, size);
}
HOOK(char*, realpath, const char* path, char* resolved) {
  const Redirected file(path);
  return without_tree(NEXT(realpath)(file.path(), resolved), file);
}
HOOK(char*, __realpath_chk, const char* path, char* resolved, std::size_t size) {
  const Redirected file(path);
  return without_tree(NEXT(__realpath_chk)(file.path(), resolved, size), file);
}

HOOK(int, chdir, const char* path) { return static_cast<int>(syscall(SYS_chdir, Redirected(path).path())); }
HOOK(void*, opendir, const char* path) { return NEXT(opendir)(Redirected(path).path()); }
HOOK(int, scandir, const char* path, void* list, void* filter, void* order) {
  return NEXT(scandir)(Redirected(path).path(), list, filter, order);
}
HOOK(int, scandir64, const char* path, void* list, void* filter, void* order) {
  return NEXT(scandir64)(Redirected(path).path(), list, filter, order);
}

HOOK(void*, mmap, void* address, std::size_t size, int protection, int flags, int descriptor, long offset) {
  return map(address, size, protection, flags, descriptor, offset);
}
HOOK(void*, mmap64, void* address, std::size_t size, int protection, int flags, int descriptor, long offset) {
  return map(address, size, protection, flags, descriptor, offset);
}

HOOK(int, ioctl, int descriptor, unsigned long request, void* arguments) {
  const auto type = static_cast<char>(request >> 8U);
  const std::optional<std::uint32_t> device = type == 'K' || type == 'd' ? device_of(descriptor) : std::nullopt;
  if (!device) return static_cast<int>(syscall(SYS_ioctl, descriptor, request, arguments));
  return answer_ioctl(*device, request & 0xFFU, arguments);
}

// libdrm would look the name up in a file that many images lack.
HOOK(const char*, amdgpu_get_marketing_name, void*) { return card().name.data(); }

}  // namespace gfxstack::stand_in
