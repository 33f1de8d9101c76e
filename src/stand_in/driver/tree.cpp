#include "stand_in/driver/tree.hpp"

#include <fcntl.h>
#include <cstdlib>
#include <cstring>
#include "stand_in/driver/kernel_abi.hpp"
#include "stand_in/ledger.hpp"

namespace gfxstack::stand_in {
namespace {

constexpr auto kRedirected =
    std::to_array<std::string_view>({"/dev/kfd", "/dev/dri", "/sys/class/kfd", "/sys/class/drm", "/sys/class/pci_bus",
                                     "/sys/devices/virtual/kfd", "/sys/module/amdgpu", "/sys/bus/pci", test::kPciRoot});

std::array<char, 4096> tree_folder;
test::CardFacts card_facts;

// The constructors of other libraries may come first, so nothing relies on that of this one.
std::string_view tree() {
  const char* folder = tree_folder[0] == '\0' ? std::getenv(kTreeVariable) : nullptr;
  if (folder != nullptr) std::string_view(folder).copy(tree_folder.data(), tree_folder.size() - 1);
  return tree_folder.data();
}

// A program may clear its environment later.
[[gnu::constructor]] void remember_tree() { tree(); }

bool is_within(std::string_view path, std::string_view folder) {
  return path.starts_with(folder) && (path.size() == folder.size() || path[folder.size()] == '/');
}

bool is_device_file(const struct stat& status) {
  return S_ISREG(status.st_mode) && status.st_mtime == test::kDeviceTime && status.st_size <= test::kKfdSize;
}

}  // namespace

Redirected::Redirected(const char* path) : original_(path) {
  if (path == nullptr || path[0] != '/' || (path[1] != 's' && path[1] != 'd') || tree().empty()) return;
  const std::string_view name = path;
  if (name.starts_with("/sys/dev/char/226:") ||
      std::ranges::any_of(kRedirected, [&](std::string_view folder) { return is_within(name, folder); }))
    moved_ << tree() << name;
}

void hide_tree(char* path) {
  if (path != nullptr && !tree().empty() && is_within(path, tree()) && path[tree().size()] == '/')
    std::memmove(path, path + tree().size(), std::strlen(path) - tree().size() + 1);
}

void disguise(struct stat& status) {
  if (!is_device_file(status)) return;
  constexpr dev_t kKfdDevice = 235U << 8U;
  status.st_rdev =
      status.st_size == test::kKfdSize ? kKfdDevice : drm::kMajor << 8U | static_cast<dev_t>(status.st_size);
  status.st_mode = S_IFCHR | 0666;
  status.st_size = 0;
}

std::optional<std::uint32_t> device_of(int descriptor) {
  struct stat status{};
  if (syscall(SYS_fstat, descriptor, &status) != 0 || !is_device_file(status)) return std::nullopt;
  return static_cast<std::uint32_t>(status.st_size);
}

const test::CardFacts& card() {
  if (card_facts.count != 0) return card_facts;
  PathText path;
  const long file = syscall(SYS_openat, AT_FDCWD, (path << tree() << test::kCardFile).c_str(), O_RDONLY | O_CLOEXEC);
  syscall(SYS_read, file, &card_facts, sizeof card_facts);
  syscall(SYS_close, file);
  return card_facts;
}

}  // namespace gfxstack::stand_in
