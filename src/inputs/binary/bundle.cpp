#include "inputs/binary/bundle.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/codec/decompress.hpp"
#include "base/codec/window.hpp"
#include "domain/gpu/target_text.hpp"
#include "inputs/binary/bundle_headers.hpp"
#include "inputs/binary/code_object.hpp"

namespace gfxstack::binary {
namespace {

using util::Bytes;
using util::Cursor;
using util::FormatError;
using util::Input;

constexpr std::uint64_t kOffloadBinaryTables = 64 * util::kKiB;

struct Entry {
  std::string target;
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
};

struct Layout {
  std::vector<Entry> entries;
  std::uint64_t size = 0;

  void add(std::string_view id, std::uint64_t offset, std::uint64_t length, std::uint64_t room) {
    if (!util::fits(offset, length, room)) throw FormatError("a bundle's entry lies beyond its end");
    size = std::max(size, offset + length);
    // HIP takes an empty entry for a miss.
    if (auto target = target_in_entry_id(id); target && length > 0) entries.push_back({*target, offset, length});
  }
};

Layout peek_plain_layout(Input& input, std::uint64_t room) {
  const BundleTable table = peek_bundle_table(input, room);
  Layout layout{.size = table.size};
  for (const BundleRow& row : table.rows) layout.add(row.id, row.offset, row.size, room);
  return layout;
}

Layout peek_offload_binary_layout(Input& input, std::uint64_t room) {
  const Bytes tables = input.peek(std::min(room, kOffloadBinaryTables));
  const auto at = [&](std::uint64_t offset) { return Cursor(tables, "an offload binary").skip(offset); };
  Cursor header = at(4);
  const std::uint32_t version = header.u32();
  if (version != 1 && version != 2) throw FormatError(fmt::format("offload binary version {} is not known", version));
  Layout layout{.size = header.u64()};
  if (layout.size < 32 || layout.size > room) throw FormatError("an offload binary is cut short");
  Cursor entries = at(header.u64());
  for (std::uint64_t left = version == 1 ? 1 : header.u64(); left > 0; --left) {
    Cursor strings = at(entries.skip(8).u64());
    std::string_view arch;
    for (std::uint64_t count = entries.u64(); count > 0; --count) {
      const bool is_arch = at(strings.u64()).c_string() == "arch";
      const std::uint64_t offset = strings.u64();
      const std::uint64_t length = version == 1 ? kLongestId : strings.u64();
      if (is_arch) arch = at(offset).rest().substr(0, length);
    }
    const std::uint64_t image_offset = entries.u64();
    layout.add(arch.substr(0, arch.find('\0')), image_offset, entries.u64(), layout.size);
  }
  return layout;
}

void skip_to(Input& input, std::uint64_t position) {
  const std::uint64_t distance = position - input.position();
  if (input.skip(distance) != distance) throw FormatError("a bundle is cut short");
}

// The run time checks the code object's own header after it has chosen by the id, so the two must agree.
CodeObject read_payload(Input& input, const Entry& entry, const ReadOptions& options) {
  Input payload(util::next_bytes(input, entry.size));
  const Bytes magic = payload.peek(4);
  if (magic == "BC\xc0\xde" || magic == "\x03\x02\x23\x07") return {.target = entry.target, .bytes = entry.size};
  if (magic != kElfMagic) throw FormatError(fmt::format("the bundle entry for {} is not a code object", entry.target));
  CodeObject object = read_code_object({payload, entry.size, nullptr}, options);
  const auto processor = [&](std::string_view id) { return options.table.find(gpu::processor_of(id)); };
  const gpu::Processor* named = processor(entry.target);
  const gpu::Processor* found = processor(object.target);
  if (named != nullptr && found != nullptr && named != found)
    throw FormatError(fmt::format("the bundle entry for {} holds code for {}", entry.target, object.target));
  object.target = entry.target;
  return object;
}

// Looks into the first `opened` payloads. One compiler made them all, so the others get the same format version.
std::vector<CodeObject> read_entries(Input& input, std::vector<Entry> entries, std::size_t opened,
                                     const ReadOptions& options) {
  const std::uint64_t start = input.position();
  std::ranges::stable_sort(entries, {}, &Entry::offset);
  std::vector<CodeObject> objects;
  for (const Entry& entry : entries) {
    if (objects.size() < opened && start + entry.offset >= input.position()) {
      skip_to(input, start + entry.offset);
      objects.push_back(read_payload(input, entry, options));
    } else {
      const bool native = !objects.empty() && entry.target != gpu::kSpirv;
      objects.push_back({.target = entry.target, .bytes = entry.size, .version = native ? objects[0].version : 0});
    }
  }
  return objects;
}

Bundle read_uncompressed(Input& input, Container container, const Layout& layout, const ReadOptions& options) {
  const std::uint64_t end = input.position() + layout.size;
  Bundle bundle{.container = container, .entries = read_entries(input, layout.entries, kMostEntries, options)};
  skip_to(input, end);
  return bundle;
}

// A smaller bundle gets its window from the heap, and so never waits for one.
constexpr std::uint64_t kLargestSmallBundle = util::kMiB;

Bundle read_compressed(Input& input, std::uint64_t room, const ReadOptions& options) {
  const auto [version, compression, size, total, inflated_size] = peek_compressed_header(input, room);
  const std::uint64_t start = input.position();
  input.consume(size);
  const bool is_whole = options.reading != Reading::quick;
  std::optional<codec::Window> window;
  if (is_whole && inflated_size > kLargestSmallBundle) window.emplace();
  // Version 1 does not give its size, so the decoder must stop the input itself at the end of the frame.
  Input sized(util::next_bytes(input, total - size));
  Input inflated(util::buffered(codec::decompress(version == 1 ? input : sized, compression, codec::Frames::one,
                                                  window ? window->memory() : std::span<char>())));
  Bundle bundle{.container = Container::compressed, .format_version = version};
  const Layout layout = peek_plain_layout(inflated, inflated_size);
  bundle.entries = read_entries(inflated, layout.entries, is_whole ? kMostEntries : 1, options);
  if (version == 1 || is_whole) {
    skip_to(inflated, inflated_size);
    if (!inflated.available().empty()) throw FormatError("a compressed bundle is larger than it says");
  }
  if (version != 1) skip_to(input, start + total);
  share_stored_bytes({&bundle, 1}, input.position() - start);
  return bundle;
}

}  // namespace

bool starts_container(Bytes head) {
  // Where text would go on, these have the high bytes of a small number.
  const auto zero_at = [&](std::size_t index) { return index >= head.size() || head[index] == '\0'; };
  return (head.starts_with(kPlainMagic) && zero_at(kPlainMagic.size() + 1)) ||
         (head.starts_with(kCompressedMagic) && zero_at(5)) || head.starts_with(kOffloadBinaryMagic);
}

Bundle read_container(Input& input, std::uint64_t room, const ReadOptions& options) {
  const Bytes magic = input.peek(4);
  if (magic == kCompressedMagic) return read_compressed(input, room, options);
  if (magic == kOffloadBinaryMagic)
    return read_uncompressed(input, Container::offload_binary, peek_offload_binary_layout(input, room), options);
  if (!kPlainMagic.starts_with(magic)) throw FormatError("expected an offload bundle");
  return read_uncompressed(input, Container::plain, peek_plain_layout(input, room), options);
}

void share_stored_bytes(std::span<Bundle> bundles, std::uint64_t stored) {
  double inflated = 1;
  for (const Bundle& bundle : bundles)
    for (const CodeObject& entry : bundle.entries) inflated += static_cast<double>(entry.bytes);
  const double ratio = static_cast<double>(stored) / inflated;
  for (Bundle& bundle : bundles)
    for (CodeObject& entry : bundle.entries)
      entry.bytes = static_cast<std::uint64_t>(static_cast<double>(entry.bytes) * ratio);
}

std::optional<std::string> target_in_entry_id(std::string_view id) {
  // Processors hold hyphens and features can end in one, so the id cannot be split at them.
  const std::size_t start = std::min(id.find("gfx"), id.find(gpu::kSpirv));
  if (start == std::string_view::npos || id.starts_with("host-")) return std::nullopt;
  const std::optional<gpu::Target> target = gpu::Target::parse(id.substr(start));
  return target ? target->id() : std::string(id.substr(start));
}

}  // namespace gfxstack::binary
