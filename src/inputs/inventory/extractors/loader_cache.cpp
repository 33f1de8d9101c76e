// ld.so.cache (sysdeps/generic/dl-cache.h of glibc): one setting per library, from its name to its path.
//
// "glibc-ld.so.cache1.1", u32 count, 24 more bytes; per entry u32 flags, u32 name, u32 path, u32 unused, u64 hwcap.
// Offsets count from the magic. Until glibc 2.32 an older table, "ld.so-1.7.0" with 12-byte entries, came first.

#include "inputs/binary/elf.hpp"
#include "inputs/inventory/extractor.hpp"

namespace gfxstack::inventory {
namespace {

constexpr std::string_view kLoaderCacheMagic = "glibc-ld.so.cache1.1";
constexpr std::string_view kOldMagic = "ld.so-1.7.0";

void extract_loader_cache(std::string_view /*name*/, const util::Content& content, Facts& facts) {
  const std::string bytes = read_text(content);
  util::Cursor cursor(bytes, "ld.so.cache");
  if (bytes.starts_with(kOldMagic)) {
    const std::uint64_t old_count = cursor.skip(kOldMagic.size() + 1).u32();
    cursor.skip(old_count * 12 + old_count % 2 * 4);
  }
  const util::Bytes table = cursor.rest();
  if (cursor.take(kLoaderCacheMagic.size()) != kLoaderCacheMagic) throw util::FormatError("ld.so.cache has no magic");
  std::uint32_t count = cursor.u32();
  for (cursor.skip(24); count > 0; --count) {
    const std::string_view name = binary::string_at(table, cursor.skip(4).u32());
    const std::string_view path = binary::string_at(table, cursor.u32());
    if (std::max(name.size(), path.size()) > image::kLongestPath) throw util::FormatError("ld.so.cache is damaged");
    // The others are variants for certain processors.
    if (cursor.skip(4).u64() == 0) facts.settings.push_back({std::string(name), std::string(path)});
  }
}

}  // namespace

extern const Extractor loader_cache{
    .wants = [](std::string_view name, util::Bytes /*head*/) { return name == "ld.so.cache"; },
    .extract = extract_loader_cache,
};

}  // namespace gfxstack::inventory
