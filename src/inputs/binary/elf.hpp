#pragma once

// 64-bit little-endian ELF, the only kind that ROCm runs on or loads. See the System V ABI, chapters 4 and 5.

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "base/util/source.hpp"

namespace gfxstack::binary {

inline constexpr std::string_view kElfMagic = "\177ELF";
inline constexpr std::size_t kElfHeaderSize = 64;

struct ElfHeader {
  std::uint8_t os_abi = 0;
  std::uint8_t abi_version = 0;
  std::uint16_t type = 0;
  std::uint16_t machine = 0;
  std::uint32_t flags = 0;
  std::uint64_t segments_offset = 0;
  std::uint64_t sections_offset = 0;
  std::uint16_t segment_count = 0;
  std::uint16_t section_count = 0;
  std::uint16_t names_index = 0;

  static bool is_supported(util::Bytes head) { return head.starts_with("\177ELF\2\1"); }
  static ElfHeader parse(util::Bytes head);

  std::uint64_t segments_size() const;
  std::uint64_t sections_size() const;
};

struct Segment {
  std::uint32_t type = 0;
  std::uint32_t flags = 0;
  std::uint64_t offset = 0;
  std::uint64_t address = 0;
  std::uint64_t size = 0;  // in the file
};

std::vector<Segment> parse_segments(util::Bytes table);

struct Section {
  std::uint32_t name_offset = 0;
  std::uint32_t type = 0;
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
  std::uint32_t link = 0;
};

struct Symbol {
  std::string_view name;
  std::uint8_t type = 0;
  std::uint8_t binding = 0;
  bool defined = false;
  std::uint64_t address = 0;
  std::uint64_t size = 0;
};

// Reads the tables at once and all else on demand. Damage is a FormatError.
class Elf {
 public:
  explicit Elf(util::SourcePtr source);

  const ElfHeader& header() const { return header_; }
  const util::SourcePtr& source() const { return source_; }
  const std::vector<Section>& sections() const { return sections_; }
  std::vector<Segment> segments() const;

  std::string_view name_of(const Section& section);
  const Section* find(std::uint32_t type) const;
  const Section& linked_to(const Section& section) const;
  // A section that is a table, not code or data; those have a size limit.
  std::string read_table(const Section& section) const;
  void for_each_symbol(const Section& table, const std::function<void(const Symbol&)>& visit) const;

 private:
  util::SourcePtr source_;
  ElfHeader header_;
  std::vector<Section> sections_;
  std::string names_;
};

// The NUL-terminated text at `offset` of a string table.
std::string_view string_at(util::Bytes table, std::uint64_t offset);

}  // namespace gfxstack::binary
