#include "inputs/binary/linking.hpp"

#include <elf.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>

#include "base/codec/content_hash.hpp"

namespace gfxstack::binary {
namespace {

using util::Cursor;
using util::FormatError;

// Of libraries, and of versions, in one file.
constexpr std::uint64_t kMostNames = 4096;
constexpr std::size_t kLongestName = 64 * util::kKiB;
constexpr std::size_t kMostBytesOfSymbols = 64 * util::kMiB;

constexpr std::uint64_t kPageSize = 4096;

bool is_of_language_run_time(std::string_view version) {
  constexpr std::array<std::string_view, 4> kPrefixes{"GLIBC_", "GLIBCXX_", "CXXABI_", "GCC_"};
  return std::ranges::any_of(kPrefixes, [&](std::string_view prefix) { return version.starts_with(prefix); });
}

// These are the tests of _dl_map_object_from_fd() in glibc's elf/dl-load.c that tools which edit libraries can break.
std::string defect_of(const std::vector<Segment>& segments, std::uint64_t file_size) {
  for (const Segment& segment : segments) {
    if (segment.type != PT_LOAD) continue;
    if ((segment.address - segment.offset) % kPageSize != 0)
      return fmt::format("its segment at offset {:#x} has the address {:#x}, and the two are not page-aligned alike",
                         segment.offset, segment.address);
    if (segment.size > 0 && !util::fits(segment.offset, segment.size, file_size))
      return fmt::format("its segment at offset {:#x} goes beyond the end of the file", segment.offset);
  }
  return "";
}

// As the loader does, this goes by segments and addresses: the section table may be gone.
class DynamicReader {
 public:
  DynamicReader(const Elf& elf, std::vector<Segment> segments, const Segment& dynamic)
      : elf_(elf), segments_(std::move(segments)) {
    const std::string table = elf.read_table({.offset = dynamic.offset, .size = dynamic.size});
    for (Cursor rows(table, "the dynamic section"); rows.rest().size() >= sizeof(Elf64_Dyn);) {
      const std::uint64_t tag = rows.u64();
      if (tag == DT_NULL) break;
      tags_.emplace(tag, rows.u64());
    }
    if (tags_.count(DT_NEEDED) > kMostNames) throw FormatError("it needs more libraries than the limit");
    if (tags_.contains(DT_STRTAB))
      names_ = elf.read_table({.offset = offset_of(value(DT_STRTAB)), .size = value(DT_STRSZ)});
  }

  void read(Linking& linking) const {
    for (auto [each, end] = tags_.equal_range(DT_NEEDED); each != end; ++each)
      linking.needed.push_back(name(each->second));
    if (tags_.contains(DT_SONAME)) linking.soname = name(value(DT_SONAME));
    if (tags_.contains(DT_RUNPATH)) linking.runpath = name(value(DT_RUNPATH));
    if (tags_.contains(DT_RPATH) && !linking.runpath) linking.rpath = name(value(DT_RPATH));
    linking.skips_default_folders = (value(DT_FLAGS_1) & DF_1_NODEFLIB) != 0;
    const std::map<unsigned, std::string> versions = read_needed_versions(linking);
    read_defined_versions(linking);
    const Section* symbols = elf_.find(SHT_DYNSYM);
    linking.lists_symbols = symbols != nullptr;
    if (symbols != nullptr) read_symbols(*symbols, versions, linking);
  }

 private:
  std::uint64_t value(std::uint64_t tag) const { return tags_.contains(tag) ? tags_.find(tag)->second : 0; }

  std::string name(std::uint64_t offset) const {
    const std::string_view text = string_at(names_, offset);
    if (text.size() > kLongestName) throw FormatError("a name in the dynamic section is longer than the limit");
    return std::string(text);
  }

  std::uint64_t offset_of(std::uint64_t address) const {
    for (const Segment& segment : segments_)
      if (segment.type == PT_LOAD && address >= segment.address && address - segment.address < segment.size)
        return segment.offset + (address - segment.address);
    throw FormatError("the dynamic section points outside the file");
  }

  // Records that each end with the distance to the next, or 0.
  template <class Visit>
  void walk_chain(std::uint64_t offset, std::uint64_t record_size, std::uint64_t& allowance, Visit visit) const {
    for (std::uint32_t next = 1; next != 0; offset += next) {
      if (allowance-- == 0) throw FormatError("it has more symbol versions than the limit");
      const std::string record = elf_.source()->read(offset, record_size, "a symbol version");
      visit(Cursor(record, "a symbol version"), offset);
      next = Cursor(record, "a symbol version").skip(record_size - 4).u32();
    }
  }

  // Returns each version by the number with which symbols refer to it.
  std::map<unsigned, std::string> read_needed_versions(Linking& linking) const {
    std::map<unsigned, std::string> by_number;
    if (!tags_.contains(DT_VERNEED)) return by_number;
    std::uint64_t allowance = kMostNames;
    walk_chain(offset_of(value(DT_VERNEED)), sizeof(Elf64_Verneed), allowance, [&](Cursor need, std::uint64_t offset) {
      const std::string library = name(need.skip(4).u32());
      walk_chain(offset + need.u32(), sizeof(Elf64_Vernaux), allowance, [&](Cursor version, std::uint64_t /*offset*/) {
        const bool is_weak = (version.skip(4).u16() & VER_FLG_WEAK) != 0;
        std::string& text = by_number[version.u16()];
        text = name(version.u32());
        if (!is_weak) linking.needed_versions.push_back({library, text});
      });
    });
    return by_number;
  }

  void read_defined_versions(Linking& linking) const {
    if (!tags_.contains(DT_VERDEF)) return;
    std::uint64_t allowance = kMostNames;
    walk_chain(
        offset_of(value(DT_VERDEF)), sizeof(Elf64_Verdef), allowance, [&](Cursor definition, std::uint64_t offset) {
          const std::string first = elf_.source()->read(offset + definition.skip(12).u32(), 4, "a symbol version");
          linking.defined_versions.push_back(name(Cursor(first, "a symbol version").u32()));
        });
  }

  void read_symbols(const Section& symbols, const std::map<unsigned, std::string>& versions, Linking& linking) const {
    const Section* section = elf_.find(SHT_GNU_versym);
    const std::string table = section == nullptr ? "" : elf_.read_table(*section);
    Cursor numbers(table, "the versions of the symbols");
    elf_.for_each_symbol(symbols, [&](const Symbol& symbol) {
      const auto version = versions.find(numbers.rest().size() < 2 ? 0 : numbers.u16());
      if (symbol.binding == STB_LOCAL || symbol.name.empty()) return;
      if (symbol.defined) linking.exported_symbols.push_back(symbol_hash(symbol.name));
      const bool has_version = version != versions.end();
      if (symbol.defined || symbol.binding == STB_WEAK || (has_version && is_of_language_run_time(version->second)))
        return;
      if (linking.wanted_symbols.size() > kMostBytesOfSymbols)
        throw FormatError("the names of the symbols that it needs are longer than the limit");
      linking.wanted_symbols.append(symbol.name.substr(0, kLongestName)).append(has_version ? "@\n" : "\n");
    });
    std::ranges::sort(linking.exported_symbols);
    linking.exported_symbols.shrink_to_fit();
    linking.wanted_symbols.shrink_to_fit();
  }

  const Elf& elf_;
  std::vector<Segment> segments_;
  std::multimap<std::uint64_t, std::uint64_t> tags_;
  std::string names_;
};

}  // namespace

std::optional<Linking> read_linking(const Elf& elf) {
  // A separate debug file keeps the segment table of a dynamic section that it no longer has.
  if (elf.header().type == ET_REL || (!elf.sections().empty() && elf.find(SHT_DYNAMIC) == nullptr)) return std::nullopt;
  const std::vector<Segment> segments = elf.segments();
  const auto dynamic = std::ranges::find(segments, PT_DYNAMIC, &Segment::type);
  if (dynamic == segments.end()) return std::nullopt;

  // On x86, a file that does not say otherwise wants an executable stack.
  Linking linking{.machine = elf.header().machine, .executable_stack = elf.header().machine == EM_X86_64};
  for (const Segment& segment : segments) {
    if (segment.type == PT_GNU_STACK) linking.executable_stack = (segment.flags & PF_X) != 0;
    if (segment.type == PT_INTERP && linking.interpreter.empty()) {
      const std::string path =
          elf.source()->read(segment.offset, std::min<std::uint64_t>(segment.size, kLongestName), "the interpreter");
      linking.interpreter = path.substr(0, path.find('\0'));
    }
  }
  linking.defect = defect_of(segments, elf.source()->size());
  DynamicReader(elf, segments, *dynamic).read(linking);
  return linking;
}

std::uint32_t symbol_hash(std::string_view name) { return static_cast<std::uint32_t>(codec::content_hash(name)); }

}  // namespace gfxstack::binary
