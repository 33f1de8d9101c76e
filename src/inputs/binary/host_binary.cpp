#include "inputs/binary/host_binary.hpp"

#include <elf.h>
#include <fmt/core.h>

#include "base/util/lists.hpp"
#include "inputs/binary/bundle.hpp"
#include "inputs/binary/code_object.hpp"
#include "inputs/binary/elf_stream.hpp"
#include "inputs/binary/excerpt.hpp"
#include "inputs/binary/kpack.hpp"

namespace gfxstack::binary {

using util::FormatError;

// A linked file has at most one section of each of the three names.
constexpr std::size_t kMostConstantSections = 3;

void add_bundle(Bundle bundle, GpuCode& code) {
  if (bundle.entries.empty()) return;
  const bool one_per_target = bundle.container == Container::offload_binary || bundle.container == Container::sections;
  if (one_per_target && !code.bundles.empty() && code.bundles.back().container == bundle.container) {
    std::ranges::move(bundle.entries, std::back_inserter(code.bundles.back().entries));
    return;
  }
  if (code.bundles.size() == kMostBundles)
    throw FormatError(fmt::format("it has more than the limit of {} bundles", kMostBundles));
  code.bundles.push_back(std::move(bundle));
}

HostBinary::HostBinary(const util::Content& content, const ReadOptions& options)
    : options_(options),
      streamed_(!content.source),
      elf_(streamed_ ? scan(content.input, content.size) : content.source) {}

util::SourcePtr HostBinary::scan(util::Input& input, std::uint64_t size) {
  return excerpt_of_elf(
      input, size,
      [&](util::Input& /*same*/) {
        const std::uint64_t offset = input.position();
        if (sightings_.size() < kMostBundles && starts_container(input.peek(32)))
          sightings_[offset] = read_sighting(input, 0, size, size);
      },
      [&](util::Bytes chunk, std::uint64_t offset) { data_.feed(chunk, offset); });
}

// `base` is the offset in the file at which the input began.
HostBinary::Sighting HostBinary::read_sighting(util::Input& input, std::uint64_t base, std::uint64_t size,
                                               std::uint64_t end) const {
  Sighting sighting;
  try {
    sighting.bundle = read_container(input, size - base - input.position(), options_);
  } catch (const FormatError& error) {
    sighting.damage = error.what();
    return sighting;
  }
  sighting.end = base + input.position();
  // Padding is less than a page. Zeros beyond that may be another section's, which must not be passed over unkept.
  input.skip_zeros(std::min(end, (sighting.end + 4095) / 4096 * 4096) - base);
  sighting.next = base + input.position();
  return sighting;
}

void HostBinary::walk_section(const Section& section, std::string_view name, GpuCode& code) {
  const util::SourcePtr& file = elf_.source();
  if (!util::fits(section.offset, section.size, file->size()))
    throw FormatError(fmt::format("{} lies beyond the end of the file", name));
  const std::uint64_t end = section.offset + section.size;
  for (std::uint64_t offset = section.offset; offset < end;) {
    if (!sightings_.contains(offset)) {
      util::Input input(util::stream_of(file, offset));
      input.skip_zeros(end - offset);
      if (input.position() > 0) {
        offset += input.position();
        continue;
      }
      // In an excerpt, failing to read a container on the spot must mean "read again", not "damaged".
      if (streamed_ && starts_container(input.peek(32))) throw BytesNotKept();
      sightings_[offset] = read_sighting(input, offset, file->size(), end);
    }
    Sighting sighting = std::move(sightings_.extract(offset).mapped());
    if (sighting.damage.empty() && sighting.end > end) sighting.damage = "a bundle runs past the end of the section";
    if (!sighting.damage.empty()) throw FormatError(fmt::format("{} at byte {}: {}", name, offset, sighting.damage));
    add_bundle(std::move(sighting.bundle), code);
    offset = sighting.next;
  }
}

// A program runs without its section table, and some tools remove it. Then whatever parses as a bundle is one.
void HostBinary::use_all_sightings(GpuCode& code) {
  for (const Segment& segment : elf_.segments())
    if (segment.type == PT_LOAD && !util::fits(segment.offset, segment.size, elf_.source()->size()))
      throw FormatError("a segment lies beyond the end of the file, which may be cut short");
  if (!streamed_) {
    util::Input input(util::stream_of(elf_.source()));
    scan(input, elf_.source()->size());
  }
  for (auto& [offset, sighting] : sightings_) add_bundle(std::move(sighting.bundle), code);
}

// Does for one section of a file that can be read at will what scan() does for all of a stream.
void HostBinary::scan_constants(const Section& section) {
  util::Input input(util::stream_of(elf_.source(), section.offset));
  for (util::Bytes chunk; input.position() < section.size &&
                          !(chunk = input.available().substr(0, section.size - input.position())).empty();) {
    const std::uint64_t offset = section.offset + input.position();
    const std::size_t plain = find_container(chunk, offset);
    if (plain == 0 && sightings_.size() < kMostBundles && starts_container(input.peek(32)))
      sightings_[offset] = read_sighting(input, section.offset, elf_.source()->size(), section.offset + section.size);
    if (section.offset + input.position() != offset) continue;
    chunk = input.take(std::max<std::size_t>(plain, 1));
    data_.feed(chunk, offset);
  }
}

void HostBinary::add_constants(const std::vector<Section>& constants, GpuCode& code) {
  if (!streamed_)
    for (const Section& section : constants) scan_constants(section);
  const auto is_constant = [&](std::uint64_t offset) {
    return std::ranges::any_of(constants, [&](const Section& each) { return offset - each.offset < each.size; });
  };
  std::map<std::string, CodeObject> by_target;
  const auto add = [&](const CodeObject& object) {
    if (const auto [known, is_new] = by_target.try_emplace(object.target, object); !is_new)
      known->second.bytes += object.bytes;
  };
  for (const auto& [offset, sighting] : sightings_)
    if (is_constant(offset)) std::ranges::for_each(sighting.bundle.entries, add);
  for (const auto& [offset, header] : data_.code_objects())
    if (is_constant(offset)) add(code_object_by_header(ElfHeader::parse(header), options_.table));
  if (!by_target.empty()) code.embedded = {{.container = Container::bare}};
  for (auto& [target, object] : by_target) code.embedded[0].entries.push_back(std::move(object));
  for (const auto& [offset, name] : data_.names())
    if (is_constant(offset)) util::add_once(code.names, name);
}

GpuCode HostBinary::gpu_code() {
  GpuCode code{.kind = elf_.header().type == ET_REL ? FileKind::object : FileKind::linked};
  if (elf_.sections().empty()) use_all_sightings(code);
  const Section* marker = nullptr;
  const Section* wrappers = nullptr;
  std::vector<Section> constants;
  for (const Section& section : elf_.sections()) {
    // Separate debug files and kpack libraries keep the headers of sections that they have dropped.
    if (section.type == SHT_NOBITS) continue;
    const std::string_view name = elf_.name_of(section);
    if (name == ".hip_fatbin" || name == ".llvm.offloading") walk_section(section, name, code);
    if (name == ".hip_fatbin") code.fatbin = {section.offset, section.size};
    if (name == ".rocm_kpack_ref") marker = &section;
    if (code.kind == FileKind::linked && (name == ".rodata" || name == ".lrodata" || name == ".data") &&
        constants.size() < kMostConstantSections && util::fits(section.offset, section.size, elf_.source()->size()))
      constants.push_back(section);
    if (name == ".hipFatBinSegment") wrappers = &section;
    if (name == ".nv_fatbin" || name == "__nv_relfatbin") code.has_cuda = true;
    // The old driver gives relocatable device code one section per target.
    if (const auto target = name.starts_with(kPlainMagic) ? target_in_entry_id(name) : std::nullopt)
      add_bundle({.container = Container::sections, .entries = {{.target = *target, .bytes = section.size}}}, code);
  }
  add_constants(constants, code);
  if (marker != nullptr)
    code.kpack = read_kpack_marker(elf_.read_table(*marker), wrappers != nullptr ? elf_.read_table(*wrappers) : "");
  return code;
}

}  // namespace gfxstack::binary
