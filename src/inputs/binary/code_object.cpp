#include "inputs/binary/code_object.hpp"

#include <elf.h>
#include <fmt/core.h>

#include <map>
#include <set>

#include "inputs/binary/elf_stream.hpp"

namespace gfxstack::binary {
namespace {

constexpr std::uint8_t kOsAbiHsa = 64;
// A kernel whose body the preprocessor removed is one s_endpgm, perhaps with a wait before it.
constexpr std::uint64_t kLargestEmptyKernel = 16;

gpu::Target target_of(const ElfHeader& header, const gpu::Table& table) {
  const unsigned machine = header.flags & 0xFFU;
  const gpu::Processor* processor = table.find_machine(machine);
  gpu::Target target{processor != nullptr ? processor->name : fmt::format("gfx-unknown-{:#04x}", machine)};
  if (header.abi_version >= 2) {
    const auto setting = [&](unsigned shift) {
      const unsigned bits = header.flags >> shift & 3U;
      return bits == 3 ? gpu::Setting::on : bits == 2 ? gpu::Setting::off : gpu::Setting::any;
    };
    target.xnack = setting(8);
    target.sramecc = setting(10);
  } else if (processor != nullptr) {
    // Before version 4 a feature is one bit, with no way to say "any".
    const auto setting = [&](unsigned bit) { return (header.flags & bit) != 0 ? gpu::Setting::on : gpu::Setting::off; };
    if (processor->has_xnack) target.xnack = setting(0x100);
    if (processor->has_sramecc) target.sramecc = setting(0x200);
  }
  return target;
}

// A kernel is a function with a descriptor, NAME.kd.
void count_kernels(const Elf& elf, CodeObject& object) {
  const Section* symbols = elf.find(SHT_DYNSYM);
  if (symbols == nullptr) return;
  std::set<std::string> kernels;
  std::map<std::string, Symbol> functions;
  std::map<std::uint64_t, int> functions_at;
  bool gives_sizes = false;
  elf.for_each_symbol(*symbols, [&](const Symbol& symbol) {
    if (symbol.name.ends_with(".kd")) kernels.emplace(symbol.name.substr(0, symbol.name.size() - 3));
    if (symbol.type != STT_FUNC) return;
    functions.emplace(symbol.name, symbol);
    ++functions_at[symbol.address];
    gives_sizes = gives_sizes || symbol.size > 0;
  });
  object.kernels = static_cast<std::uint32_t>(kernels.size());
  for (const auto& [name, function] : functions) {
    // A kernel that is written in assembly often gives no size. A compiled one has none if it is unreachable.
    const bool size_is_true = gives_sizes || functions_at[function.address] > 1;
    if (kernels.contains(name) && size_is_true && function.size <= kLargestEmptyKernel) ++object.empty_kernels;
  }
}

}  // namespace

bool is_rocm_code_object(const ElfHeader& header) { return header.machine == EM_AMDGPU && header.os_abi == kOsAbiHsa; }

CodeObject code_object_by_header(const ElfHeader& header, const gpu::Table& table) {
  return {.target = target_of(header, table).id(),
          .bytes = header.sections_offset + header.sections_size(),
          .version = header.abi_version + 2U};
}

CodeObject read_code_object(const util::Content& content, const ReadOptions& options) {
  const ElfHeader header = ElfHeader::parse(content.input.peek(kElfHeaderSize));
  if (!is_rocm_code_object(header)) throw util::FormatError("a code object is not for ROCm");
  if (!util::fits(header.sections_offset, header.sections_size(), content.size))
    throw util::FormatError("a code object is cut short");
  CodeObject object = code_object_by_header(header, options.table);
  object.bytes = content.size;
  if (options.reading == Reading::deep)
    count_kernels(Elf(content.source ? content.source : excerpt_of_elf(content.input, content.size)), object);
  return object;
}

}  // namespace gfxstack::binary
