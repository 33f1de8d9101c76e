#include "stand_in/driver/kernel_names.hpp"

#include <elf.h>
#include <span>
#include "stand_in/driver/kernel_abi.hpp"
#include "stand_in/driver/memory.hpp"
#include "stand_in/preload/basics.hpp"
#include "stand_in/preload/ledger_access.hpp"

namespace gfxstack::stand_in {
namespace {

// Where a descriptor's symbol was last found. The memory may hold another code object by now, so it is checked again.
struct Found {
  u64 descriptor, base, symbol, strings;
};

std::array<Found, 4093> found_by_descriptor;
std::array<Note*, 32'749> notes_by_name;

template <class T>
std::span<const T> items_at(u64 address, u64 count) {
  const char* const bytes = host_range(address, count * sizeof(T));
  return {reinterpret_cast<const T*>(bytes), bytes == nullptr ? 0 : count};
}

// The loader copies a code object's first segment too, so its header and dynamic symbols are in GPU memory.
u64 start_of_code_object(u64 descriptor) {
  constexpr u64 kAlignment = 4096;
  const Allocation* const allocation = allocation_holding(descriptor);
  if (allocation == nullptr) return 0;
  for (u64 base = descriptor / kAlignment * kAlignment; base >= allocation->address; base -= kAlignment)
    if (std::string_view(host_range(base, 1), SELFMAG) == ELFMAG) return base;
  return 0;
}

u64 dynamic_address(u64 base, Elf64_Sxword tag) {
  for (const Elf64_Ehdr& header : items_at<Elf64_Ehdr>(base, 1))
    for (const Elf64_Phdr& segment : items_at<Elf64_Phdr>(base + header.e_phoff, header.e_phnum))
      for (const Elf64_Dyn& entry : items_at<Elf64_Dyn>(
               base + segment.p_vaddr, segment.p_type == PT_DYNAMIC ? segment.p_memsz / sizeof(Elf64_Dyn) : 0))
        if (entry.d_tag == tag) return base + entry.d_un.d_ptr;
  return 0;
}

Found search(u64 descriptor) {
  const u64 base = start_of_code_object(descriptor);
  const u64 symbols = dynamic_address(base, DT_SYMTAB);
  const u64 strings = dynamic_address(base, DT_STRTAB);
  // The table of symbols ends where the next one starts.
  u64 end = descriptor;
  for (const u64 next : {strings, dynamic_address(base, DT_HASH), dynamic_address(base, DT_GNU_HASH)})
    if (next > symbols) end = std::min(end, next);
  for (const Elf64_Sym& symbol : items_at<Elf64_Sym>(symbols, symbols == 0 ? 0 : (end - symbols) / sizeof(Elf64_Sym)))
    if (base + symbol.st_value == descriptor && symbol.st_name != 0)
      return {descriptor, base, reinterpret_cast<u64>(&symbol), strings};
  return {};
}

std::string_view name_in(const Found& found, u64 descriptor) {
  if (found.descriptor != descriptor) return {};
  for (const Elf64_Sym& symbol : items_at<Elf64_Sym>(found.symbol, 1)) {
    const u64 start = found.strings + symbol.st_name;
    if (found.base + symbol.st_value != descriptor || start >= descriptor ||
        host_range(start, descriptor - start) == nullptr)
      break;
    const std::string_view rest(host_range(start, 1), descriptor - start);
    const std::string_view name = rest.substr(0, rest.find('\0'));
    if (name.ends_with(".kd")) return name.substr(0, name.size() - 3);
  }
  return {};
}

u64 hash_of(std::string_view text) {
  u64 hash = 0;
  for (const char c : text) hash = hash * 131 + static_cast<unsigned char>(c);
  return hash;
}

}  // namespace

std::string_view kernel_name(u64 descriptor) {
  Found& found = found_by_descriptor[descriptor / 64 % found_by_descriptor.size()];
  if (name_in(found, descriptor).empty()) found = search(descriptor);
  return name_in(found, descriptor);
}

// The table has twice as many slots as the ledger has kernels, so the search always ends.
void count_launch(std::string_view name) {
  ledger()->launches.fetch_add(1);
  name = name.empty() ? "(unnamed)" : name.substr(0, sizeof(Note::text) - 1);
  u64 slot = hash_of(name) % notes_by_name.size();
  while (notes_by_name[slot] != nullptr && name != notes_by_name[slot]->text.data())
    slot = (slot + 1) % notes_by_name.size();
  if (notes_by_name[slot] == nullptr) notes_by_name[slot] = add_kernel(name);
  if (notes_by_name[slot] != nullptr) notes_by_name[slot]->count.fetch_add(1);
}

}  // namespace gfxstack::stand_in
