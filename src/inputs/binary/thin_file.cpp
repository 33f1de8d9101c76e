// The kept bundles move to the start of their section, and the whole pages behind them are cut out of the file. The
// segment is split around the cut, so that what follows keeps its address.

#include "inputs/binary/thin_file.hpp"

#include <algorithm>

#include "inputs/binary/elf.hpp"
#include "inputs/binary/excerpt.hpp"
#include "inputs/binary/fat_binary.hpp"
#include "inputs/binary/patchwork.hpp"

namespace gfxstack::binary {
namespace {

using util::FormatError;
using util::Input;
using util::SourcePtr;

constexpr std::uint32_t kGnuProperty = 0x6474e553;  // elf.h has it only from glibc 2.32

template <class Row>
std::string raw(std::span<const Row> rows) {
  return {reinterpret_cast<const char*>(rows.data()), rows.size_bytes()};
}

bool has_segment(const FatBinary& binary, std::uint32_t type) {
  return std::ranges::count(binary.segments, type, &Elf64_Phdr::p_type) > 0;
}

// The table cannot grow in place, and if it moved, a later `strip` would break the file. So a row gives way that the
// loader does without: first a note that another row repeats. Notes keep their sections.
std::size_t spare_segment(const FatBinary& binary) {
  const auto rank = [&](const Elf64_Phdr& segment) {
    const bool is_repeated = std::ranges::any_of(binary.segments, [&](const Elf64_Phdr& other) {
      return other.p_type == kGnuProperty && other.p_offset == segment.p_offset && other.p_filesz == segment.p_filesz;
    });
    if (segment.p_type == PT_NULL) return 4;
    if (segment.p_type == PT_NOTE) return is_repeated ? 3 : 2;
    return segment.p_type == PT_PHDR && binary.header.e_type == ET_DYN && !has_segment(binary, PT_INTERP) ? 1 : 0;
  };
  const auto best = std::ranges::max_element(binary.segments, {}, rank);
  if (rank(*best) == 0) throw FormatError("its table of segments has no row to spare");
  return static_cast<std::size_t>(best - binary.segments.begin());
}

// The one segment that maps the section.
std::size_t home_segment(const FatBinary& binary) {
  const Elf64_Shdr& section = binary.section();
  const auto overlaps = [&](std::uint64_t offset, std::uint64_t size) {
    return size > 0 && offset < section.sh_offset + section.sh_size && section.sh_offset < offset + size;
  };
  const auto maps = [&](const Elf64_Phdr& segment) { return overlaps(segment.p_offset, segment.p_filesz); };
  const auto holds = [&](const Elf64_Shdr& other) {
    return other.sh_type != SHT_NOBITS && overlaps(other.sh_offset, other.sh_size);
  };
  const auto home = std::ranges::find_if(binary.segments, maps);
  if (std::ranges::count_if(binary.segments, maps) != 1 || std::ranges::count_if(binary.sections, holds) != 1 ||
      home->p_type != PT_LOAD || home->p_offset > section.sh_offset ||
      !util::fits(section.sh_offset - home->p_offset, section.sh_size, home->p_filesz) ||
      home->p_vaddr - home->p_offset != section.sh_addr - section.sh_offset || overlaps(0, sizeof(Elf64_Ehdr)) ||
      overlaps(binary.header.e_phoff, binary.segments.size() * sizeof(Elf64_Phdr)) ||
      overlaps(binary.header.e_shoff, binary.sections.size() * sizeof(Elf64_Shdr)))
    throw FormatError("its bundles do not lie alone in one segment");
  return static_cast<std::size_t>(home - binary.segments.begin());
}

class Cut {
 public:
  // `used` bytes of the section stay.
  Cut(const FatBinary& binary, std::uint64_t used) : end_(binary.section().sh_offset + binary.section().sh_size) {
    std::uint64_t page = kBundleAlignment;
    for (const Elf64_Phdr& segment : binary.segments)
      if (segment.p_type == PT_LOAD) page = std::max(page, segment.p_align);
    size_ = (binary.section().sh_size - used) / page * page;
    new_end_ = binary.section().sh_offset + used;
  }

  std::uint64_t end() const { return end_; }
  // Only an empty section can have an offset inside the cut.
  std::uint64_t moved(std::uint64_t offset) const {
    return offset >= end_ ? offset - size_ : std::min(offset, new_end_);
  }

  void apply(FatBinary& binary) const {
    const std::size_t home = home_segment(binary);
    if (size_ == 0) return;
    // Kernels before 5.18 take the table's address from its offset.
    if (binary.header.e_phoff >= end_ && has_segment(binary, PT_INTERP))
      throw FormatError("it is a program whose table of segments was moved to its end");
    Elf64_Phdr rest = binary.segments[home];
    const std::uint64_t before = end_ - rest.p_offset;
    rest.p_offset += before;
    rest.p_vaddr += before;
    rest.p_paddr += before;
    rest.p_filesz -= before;
    rest.p_memsz -= before;
    binary.segments[home].p_filesz = binary.segments[home].p_memsz = new_end_ - binary.segments[home].p_offset;
    if (rest.p_memsz > 0) {
      const std::size_t spare = spare_segment(binary);
      binary.segments.erase(binary.segments.begin() + static_cast<std::ptrdiff_t>(spare));
      binary.segments.insert(binary.segments.begin() + static_cast<std::ptrdiff_t>(spare < home ? home : home + 1),
                             rest);
    }
    binary.sections[binary.section_index].sh_size = new_end_ - binary.section().sh_offset;
    for (Elf64_Phdr& segment : binary.segments) segment.p_offset = moved(segment.p_offset);
    for (Elf64_Shdr& section : binary.sections) section.sh_offset = moved(section.sh_offset);
    binary.header.e_phoff = moved(binary.header.e_phoff);
    binary.header.e_shoff = moved(binary.header.e_shoff);
  }

 private:
  std::uint64_t end_;
  std::uint64_t new_end_ = 0;
  std::uint64_t size_ = 0;
};

void require_same_wrappers(const SourcePtr& result, const FatBinary& binary) {
  Input section(util::stream_of(result, binary.section().sh_offset));
  const FatBinary again(result, offsets_of_bundles(section, binary.section().sh_size));
  if (!std::ranges::equal(again.addresses, binary.addresses, {}, &FatBinary::Reference::bundle,
                          &FatBinary::Reference::bundle))
    throw FormatError("its wrappers would not lead to the same bundles");
}

SourcePtr thin_linked(Input& input, std::uint64_t size, const Extent& fatbin, const EntryChoice& choose) {
  const auto rest = std::make_shared<Excerpt>(size);
  rest->keep_until(fatbin.offset, input);
  Input section(util::next_bytes(input, fatbin.size));
  const std::vector<ThinBundle> thin = thin_bundles(section, fatbin.size, choose);
  if (std::ranges::none_of(thin, &ThinBundle::has_changed)) return nullptr;
  rest->keep_until(size, input);
  return with_bundles(rest, fatbin, thin);
}

}  // namespace

SourcePtr with_bundles(const SourcePtr& file, const Extent& fatbin, const std::vector<ThinBundle>& thin) try {
  std::vector<std::uint64_t> old_offsets(thin.size());
  std::ranges::transform(thin, old_offsets.begin(), &ThinBundle::old_offset);
  FatBinary binary(file, old_offsets);
  const Elf64_Shdr section = binary.section();
  if (section.sh_offset != fatbin.offset || section.sh_size != fatbin.size) throw FormatError("its bundles have moved");
  auto result = std::make_shared<Patchwork>();
  result->append(util::slice(file, 0, section.sh_offset, "the file"));
  std::vector<std::uint64_t> offsets;
  for (std::size_t i = 0; i < thin.size(); ++i) {
    const std::uint64_t free = section.sh_addr + result->size() - section.sh_offset;
    offsets.push_back(aligned_like(section.sh_addr + old_offsets[i], free) - section.sh_addr);
    result->pad_to(section.sh_offset + offsets.back());
    result->append(thin[i].bytes);
  }
  if (result->size() > section.sh_offset + section.sh_size) throw FormatError("its bundles are oddly aligned");
  // HIP hands comgr a page from a bundle's start, however short the bundle is.
  const std::uint64_t readable = std::min(offsets.back() + kBundleAlignment, section.sh_size);
  const Cut cut(binary, std::max(result->size() - section.sh_offset, readable));
  result->pad_to(cut.moved(cut.end()));
  result->append(util::slice(file, cut.end(), file->size() - cut.end(), "the file"));

  const auto set = [&](const FatBinary::Reference& reference, std::uint64_t value) {
    result->overwrite(cut.moved(reference.offset), raw<std::uint64_t>({&value, 1}));
  };
  for (const auto& reference : binary.addresses) set(reference, section.sh_addr + offsets[reference.bundle]);
  for (const auto& reference : binary.sizes) set(reference, thin[reference.bundle].bytes->size());
  cut.apply(binary);
  result->overwrite(0, raw<Elf64_Ehdr>({&binary.header, 1}));
  result->overwrite(binary.header.e_phoff, raw<Elf64_Phdr>(binary.segments));
  result->overwrite(binary.header.e_shoff, raw<Elf64_Shdr>(binary.sections));
  require_same_wrappers(result, binary);
  return result;
} catch (const BytesNotKept&) {
  throw FormatError("one of its tables lies among its bundles");
}

std::string obstacle_to_thinning(const GpuCode& code) {
  if (code.kind == FileKind::static_archive || code.kind == FileKind::object) return "it is not linked yet";
  if (code.kind == FileKind::kpack_archive) return "it is a kpack archive for several GPUs";
  for (const Bundle& bundle : code.bundles) {
    if (bundle.container == Container::offload_binary) return "its code is in offload binaries, not in bundles";
    if (bundle.container == Container::compressed && bundle.format_version == 1)
      return "its compressed bundles are of version 1, which does not give their size";
  }
  return code.kind == FileKind::linked && code.fatbin.size == 0 ? "it has no section .hip_fatbin" : "";
}

SourcePtr thin_file(Input& input, std::uint64_t size, const GpuCode& code, const EntryChoice& choose) {
  if (code.kind == FileKind::linked) return thin_linked(input, size, code.fatbin, choose);
  const std::vector<ThinBundle> bundles = thin_bundles(input, size, choose);
  // Whoever reads the others must know where they start.
  if (bundles.size() != 1 || bundles[0].old_offset != 0) throw FormatError("it is a loose file of several bundles");
  return bundles[0].has_changed ? bundles[0].bytes : nullptr;
}

}  // namespace gfxstack::binary
