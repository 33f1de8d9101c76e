#include "base/codec/disk_cache.hpp"

#include "base/codec/content_hash.hpp"
#include "base/codec/digest.hpp"
#include "base/util/output_file.hpp"

namespace gfxstack::codec {
namespace {

constexpr std::uint64_t kLargestEntry = 2 * util::kGiB;

std::string file_name(std::string_view key) { return std::string(digest_hex(digest_of(key))); }

// The key takes part, so that an entry under another's name is damage too.
std::string checksum(std::string_view key, std::string_view bytes) {
  return std::to_string(content_hash(key) ^ content_hash(bytes));
}

}  // namespace

DiskCache DiskCache::of_user() try {
  return DiskCache(util::cache_folder("gfxstack") / "facts");
} catch (const util::Error&) {
  return {};
}

std::optional<std::string> DiskCache::load(std::string_view key) const try {
  const util::Path path = folder_ / file_name(key);
  std::error_code ignored;
  if (folder_.empty() || !std::filesystem::is_regular_file(path, ignored)) return std::nullopt;
  std::string bytes = util::read_file(path, kLargestEntry);
  const std::size_t end = bytes.rfind('\n');
  if (end == std::string::npos || bytes.substr(end + 1) != checksum(key, std::string_view(bytes).substr(0, end)))
    return std::nullopt;
  bytes.resize(end);
  return bytes;
} catch (const util::Error&) {
  return std::nullopt;
}

void DiskCache::store(std::string_view key, std::string_view bytes) const try {
  if (folder_.empty()) return;
  util::make_folders(folder_);
  const util::PendingOutput entry(folder_ / file_name(key));
  const util::File file = util::File::create(entry.path());
  file.write(bytes);
  file.write("\n" + checksum(key, bytes));
  entry.commit();
} catch (const util::Error&) {
  return;
}

}  // namespace gfxstack::codec
