#include "inputs/binary/elf.hpp"

#include <elf.h>

#include <algorithm>

#include "base/util/text.hpp"

namespace gfxstack::binary {
namespace {

using util::Cursor;
using util::FormatError;

constexpr std::uint64_t kLargestTable = 256 * util::kMiB;

Section parse_section(util::Bytes bytes) {
  Cursor row(bytes, "a section header");
  return {
      .name_offset = row.u32(), .type = row.u32(), .offset = row.skip(16).u64(), .size = row.u64(), .link = row.u32()};
}

void require_modest(std::uint64_t count, std::uint64_t item_size, std::string_view what) {
  if (count > kLargestTable / item_size)
    throw FormatError(std::string(what) + " is larger than the limit of " + util::human_bytes(kLargestTable));
}

}  // namespace

ElfHeader ElfHeader::parse(util::Bytes head) {
  Cursor cursor(head, "the ELF header");
  ElfHeader header{.os_abi = cursor.skip(EI_OSABI).u8(), .abi_version = cursor.u8()};
  header.type = cursor.skip(EI_NIDENT - EI_PAD).u16();
  header.machine = cursor.u16();
  header.segments_offset = cursor.skip(12).u64();
  header.sections_offset = cursor.u64();
  header.flags = cursor.u32();
  header.segment_count = cursor.skip(4).u16();
  header.section_count = cursor.skip(2).u16();
  header.names_index = cursor.u16();
  return header;
}

std::uint64_t ElfHeader::segments_size() const { return segment_count * sizeof(Elf64_Phdr); }
std::uint64_t ElfHeader::sections_size() const { return section_count * sizeof(Elf64_Shdr); }

std::vector<Segment> parse_segments(util::Bytes table) {
  std::vector<Segment> segments;
  for (Cursor rows(table, "the segment table"); !rows.empty(); rows.skip(16))
    segments.push_back({.type = rows.u32(),
                        .flags = rows.u32(),
                        .offset = rows.u64(),
                        .address = rows.u64(),
                        .size = rows.skip(8).u64()});
  return segments;
}

std::string_view string_at(util::Bytes table, std::uint64_t offset) {
  return Cursor(table, "a string table").skip(offset).c_string();
}

Elf::Elf(util::SourcePtr source)
    : source_(std::move(source)), header_(ElfHeader::parse(source_->head(kElfHeaderSize))) {
  if (header_.sections_offset == 0) return;
  constexpr std::string_view kWhat = "the section table";
  // From 65,280 sections on, the count stands in the first row.
  const std::uint64_t count =
      header_.section_count != 0
          ? header_.section_count
          : parse_section(source_->read(header_.sections_offset, sizeof(Elf64_Shdr), kWhat)).size;
  require_modest(count, sizeof(Elf64_Shdr), kWhat);
  const std::string table = source_->read(header_.sections_offset, count * sizeof(Elf64_Shdr), kWhat);
  for (Cursor rows(table, kWhat); !rows.empty();) sections_.push_back(parse_section(rows.take(sizeof(Elf64_Shdr))));
}

std::vector<Segment> Elf::segments() const {
  if (header_.segment_count == 0) return {};
  return parse_segments(source_->read(header_.segments_offset, header_.segments_size(), "the segment table"));
}

std::string_view Elf::name_of(const Section& section) {
  if (header_.names_index == SHN_UNDEF) return "";
  if (names_.empty())
    names_ = read_table(
        linked_to(header_.names_index == SHN_XINDEX ? sections_.front() : Section{.link = header_.names_index}));
  return string_at(names_, section.name_offset);
}

const Section* Elf::find(std::uint32_t type) const {
  const auto found = std::ranges::find(sections_, type, &Section::type);
  return found == sections_.end() ? nullptr : &*found;
}

const Section& Elf::linked_to(const Section& section) const {
  if (section.link >= sections_.size()) throw FormatError("the section table refers to a section that it lacks");
  return sections_[section.link];
}

std::string Elf::read_table(const Section& section) const {
  if (util::fits(section.offset, section.size, source_->size())) require_modest(section.size, 1, "a table");
  return source_->read(section.offset, section.size, "a section");
}

void Elf::for_each_symbol(const Section& table, const std::function<void(const Symbol&)>& visit) const {
  const std::string names = read_table(linked_to(table));
  const std::string symbols = read_table(table);
  for (Cursor rows(symbols, "the symbol table"); !rows.empty();) {
    const std::string_view name = string_at(names, rows.u32());
    const std::uint8_t info = rows.u8();
    visit({.name = name,
           .type = static_cast<std::uint8_t>(ELF64_ST_TYPE(info)),
           .binding = static_cast<std::uint8_t>(ELF64_ST_BIND(info)),
           .defined = rows.skip(1).u16() != SHN_UNDEF,
           .address = rows.u64(),
           .size = rows.u64()});
  }
}

}  // namespace gfxstack::binary
