#include "stand_in/preload/objects.hpp"

#include <fcntl.h>
#include <span>

namespace gfxstack::stand_in {

const char* object_holding(std::uint64_t address) {
  const char* name = nullptr;
  for_each_object([&](const dl_phdr_info& object) {
    for (const ElfW(Phdr) & segment : std::span(object.dlpi_phdr, object.dlpi_phnum))
      if (segment.p_type == PT_LOAD && address - object.dlpi_addr - segment.p_vaddr < segment.p_memsz)
        name = object.dlpi_name;
    return name != nullptr;
  });
  return name;
}

PathText path_of_object(const char* name) {
  PathText path;
  if (name == nullptr || name[0] != '\0') return path << (name == nullptr ? "" : name);
  std::array<char, 4096> target{};
  syscall(SYS_readlinkat, AT_FDCWD, "/proc/self/exe", target.data(), target.size() - 1);
  return path << target.data();
}

}  // namespace gfxstack::stand_in
