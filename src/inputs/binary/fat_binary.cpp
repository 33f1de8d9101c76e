#include "inputs/binary/fat_binary.hpp"

#include <algorithm>
#include <bit>
#include <set>

#include "inputs/binary/elf.hpp"

namespace gfxstack::binary {
namespace {

static_assert(std::endian::native == std::endian::little, "the tables are copied as they are");

constexpr std::uint32_t kRelrSection = 19;
constexpr std::uint32_t kWrapperMagic = 0x48495046;
constexpr std::uint64_t kMostPadding = 64 * util::kKiB;

struct Wrapper {
  std::uint32_t magic;
  std::uint32_t version;
  std::uint64_t bundle;
  std::uint64_t unused;
};

void require(bool is_understood, const char* otherwise) {
  if (!is_understood) throw util::FormatError(otherwise);
}

template <class Row>
std::vector<Row> rows_of(const std::string& table) {
  require(table.size() % sizeof(Row) == 0, "one of its tables has an odd size");
  std::vector<Row> rows(table.size() / sizeof(Row));
  if (!rows.empty()) std::memcpy(rows.data(), table.data(), table.size());
  return rows;
}

class Survey {
 public:
  Survey(const util::SourcePtr& file, const std::vector<std::uint64_t>& bundles, FatBinary& found)
      : file_(*file), elf_(file), bundles_(bundles), found_(found) {
    read_tables();
    found_.section_index = index_of(".hip_fatbin");
    wrappers_ = found_.sections[index_of(".hipFatBinSegment")];
  }

  void find_references() {
    read_wrappers();
    for (std::size_t index = 0; index < found_.sections.size(); ++index) {
      const std::uint32_t type = found_.sections[index].sh_type;
      if (type == SHT_SYMTAB || type == SHT_DYNSYM) read_symbols(index);
      if (type == SHT_RELA) read_relocations(index);
      if (type == kRelrSection) read_packed_relocations(index);
      require(type != SHT_REL, "it has relocations of a kind that is not known");
    }
    require(registered_.size() == bundles_.size(), "it has a bundle that no wrapper points to");
  }

 private:
  void read_tables() {
    const Elf64_Ehdr& header = found_.header = rows_of<Elf64_Ehdr>(file_.read(0, sizeof(Elf64_Ehdr), "the header"))[0];
    require(header.e_machine == EM_X86_64, "it is not for x86-64");
    require(header.e_type == ET_DYN || header.e_type == ET_EXEC, "it is not linked yet");
    require(header.e_shnum > 0 && header.e_shnum == elf_.sections().size() &&
                header.e_shentsize == sizeof(Elf64_Shdr) && header.e_phentsize == sizeof(Elf64_Phdr),
            "it has no section table of the usual kind");
    found_.segments = rows_of<Elf64_Phdr>(file_.read(header.e_phoff, elf_.header().segments_size(), "a table"));
    found_.sections = rows_of<Elf64_Shdr>(file_.read(header.e_shoff, elf_.header().sections_size(), "a table"));

    std::uint64_t end =
        std::max(header.e_phoff + elf_.header().segments_size(), header.e_shoff + elf_.header().sections_size());
    const auto cover = [&](std::uint64_t offset, std::uint64_t size) {
      require(util::fits(offset, size, file_.size()), "it is cut short");
      end = std::max(end, offset + size);
    };
    for (const Elf64_Phdr& segment : found_.segments) cover(segment.p_offset, segment.p_filesz);
    for (const Elf64_Shdr& section : found_.sections)
      if (section.sh_type != SHT_NOBITS) cover(section.sh_offset, section.sh_size);
    // A signature or an appended archive would not survive.
    require(file_.size() - end <= kMostPadding &&
                file_.read(end, file_.size() - end, "its end").find_first_not_of('\0') == std::string::npos,
            "it has data after its last section");
  }

  std::size_t index_of(std::string_view name) {
    std::vector<std::size_t> named;
    for (std::size_t index = 0; index < found_.sections.size(); ++index)
      if (found_.sections[index].sh_type == SHT_PROGBITS && elf_.name_of(elf_.sections()[index]) == name)
        named.push_back(index);
    if (named.size() != 1) throw util::FormatError("it does not have exactly one section " + std::string(name));
    return named[0];
  }

  template <class Row>
  std::vector<Row> table(std::size_t index) const {
    require(index < found_.sections.size(), "it refers to a section that it lacks");
    return rows_of<Row>(elf_.read_table(elf_.sections()[index]));
  }

  bool is_inside(std::uint64_t address) const { return address - found_.section().sh_addr < found_.section().sh_size; }

  bool is_in_wrapper(std::uint64_t address) const {
    const std::uint64_t within = address - wrappers_.sh_addr;
    return within < wrappers_.sh_size && within % sizeof(Wrapper) == offsetof(Wrapper, bundle);
  }

  std::size_t bundle_at(std::uint64_t address) const {
    const std::uint64_t offset = address - found_.section().sh_addr;
    const auto found = std::ranges::lower_bound(bundles_, offset);
    require(found != bundles_.end() && *found == offset, "something points into the middle of a bundle");
    return static_cast<std::size_t>(found - bundles_.begin());
  }

  void note_registered(std::uint64_t offset, std::uint64_t address) {
    found_.addresses.push_back({offset, bundle_at(address)});
    registered_.insert(bundle_at(address));
  }

  void read_wrappers() {
    std::uint64_t offset = wrappers_.sh_offset;
    for (const Wrapper& wrapper : table<Wrapper>(index_of(".hipFatBinSegment"))) {
      require(wrapper.magic == kWrapperMagic && wrapper.version == 1, "it has a wrapper of a kind that is not known");
      if (is_inside(wrapper.bundle)) note_registered(offset + offsetof(Wrapper, bundle), wrapper.bundle);
      offset += sizeof(Wrapper);
    }
  }

  void read_symbols(std::size_t index) {
    std::uint64_t offset = found_.sections[index].sh_offset;
    for (const Elf64_Sym& symbol : table<Elf64_Sym>(index)) {
      if (symbol.st_shndx == found_.section_index && ELF64_ST_TYPE(symbol.st_info) != STT_SECTION) {
        found_.addresses.push_back({offset + offsetof(Elf64_Sym, st_value), bundle_at(symbol.st_value)});
        if (symbol.st_size > 0)
          found_.sizes.push_back({offset + offsetof(Elf64_Sym, st_size), bundle_at(symbol.st_value)});
      }
      offset += sizeof(Elf64_Sym);
    }
  }

  void read_relocations(std::size_t index) {
    const Elf64_Shdr& section = found_.sections[index];
    const std::vector<Elf64_Sym> symbols = table<Elf64_Sym>(section.sh_link);
    std::uint64_t offset = section.sh_offset;
    for (const Elf64_Rela& relocation : table<Elf64_Rela>(index)) {
      const auto addend = static_cast<std::uint64_t>(relocation.r_addend);
      const std::size_t symbol = ELF64_R_SYM(relocation.r_info);
      const bool is_relative = ELF64_R_TYPE(relocation.r_info) == R_X86_64_RELATIVE && is_inside(addend);
      const bool is_named = symbol < symbols.size() && symbols[symbol].st_shndx == found_.section_index;
      if (is_relative || is_named) require(is_in_wrapper(relocation.r_offset), kStrangePointer);
      if (is_relative) note_registered(offset + offsetof(Elf64_Rela, r_addend), addend);
      if (is_named) {
        require(addend == 0 && ELF64_ST_TYPE(symbols[symbol].st_info) != STT_SECTION, kStrangePointer);
        registered_.insert(bundle_at(symbols[symbol].st_value));
      }
      offset += sizeof(Elf64_Rela);
    }
  }

  // An even word is an address. An odd one has a bit for each of the 63 words that follow.
  void read_packed_relocations(std::size_t index) {
    constexpr std::uint64_t kWord = sizeof(std::uint64_t);
    std::uint64_t next = 0;
    for (const std::uint64_t word : table<std::uint64_t>(index)) {
      if (word % 2 == 0) {
        require_no_strange_pointer(word);
        next = word + kWord;
        continue;
      }
      for (unsigned bit = 1; bit < 64; ++bit, next += kWord)
        if ((word >> bit) % 2 == 1) require_no_strange_pointer(next);
    }
  }

  void require_no_strange_pointer(std::uint64_t address) const {
    for (const Elf64_Phdr& segment : found_.segments) {
      if (segment.p_type != PT_LOAD || address - segment.p_vaddr >= segment.p_filesz) continue;
      const std::string value = file_.read(segment.p_offset + address - segment.p_vaddr, 8, "a relocated word");
      require(is_in_wrapper(address) || !is_inside(util::Cursor(value, "a word").u64()), kStrangePointer);
    }
  }

  static constexpr const char* kStrangePointer = "something other than a wrapper points to a bundle";

  const util::Source& file_;
  Elf elf_;
  const std::vector<std::uint64_t>& bundles_;
  FatBinary& found_;
  Elf64_Shdr wrappers_{};
  std::set<std::size_t> registered_;
};

}  // namespace

FatBinary::FatBinary(const util::SourcePtr& file, const std::vector<std::uint64_t>& bundles) {
  Survey(file, bundles, *this).find_references();
}

}  // namespace gfxstack::binary
