#include "inputs/binary/rpm_header.hpp"

#include "base/util/text.hpp"

namespace gfxstack::binary {
namespace {

using util::Cursor;
using util::FormatError;

constexpr std::string_view kWhat = "an rpm header";
constexpr std::uint64_t kEntrySize = 16;
constexpr std::uint32_t kMostFolders = 1'000'000;

constexpr std::uint32_t kTagName = 1000;
constexpr std::uint32_t kTagVersion = 1001;
constexpr std::uint32_t kTagRelease = 1002;
constexpr std::uint32_t kTagEpoch = 1003;
constexpr std::uint32_t kTagArchitecture = 1022;
constexpr std::uint32_t kTagFolderIndexes = 1116;
constexpr std::uint32_t kTagBaseNames = 1117;
constexpr std::uint32_t kTagFolders = 1118;

constexpr std::uint32_t kType32Bits = 4;
constexpr std::uint32_t kType64Bits = 5;

}  // namespace

std::uint64_t RpmHeader::size_from(util::Bytes counts) {
  Cursor cursor(counts, kWhat);
  const std::uint64_t entries = cursor.big<std::uint32_t>();
  const std::uint64_t size = kCountsSize + entries * kEntrySize + cursor.big<std::uint32_t>();
  if (size > kLargest) throw FormatError("an rpm header is larger than the limit of " + util::human_bytes(kLargest));
  return size;
}

RpmHeader::RpmHeader(util::Bytes bytes) {
  Cursor cursor(bytes, kWhat);
  const std::uint64_t entries = cursor.big<std::uint32_t>();
  const std::uint64_t data_size = cursor.big<std::uint32_t>();
  entries_ = cursor.take(entries * kEntrySize);
  data_ = cursor.take(data_size);
}

RpmHeader::Field RpmHeader::find(std::uint32_t tag) const {
  for (Cursor entries(entries_, kWhat); !entries.empty();) {
    Cursor entry(entries.take(kEntrySize), kWhat);
    if (entry.big<std::uint32_t>() != tag) continue;
    Field field{.type = entry.big<std::uint32_t>(), .values = Cursor(data_, kWhat)};
    field.values.skip(entry.big<std::uint32_t>());
    field.count = entry.big<std::uint32_t>();
    return field;
  }
  return {};
}

std::string_view RpmHeader::text(std::uint32_t tag) const {
  Field field = find(tag);
  return field.count == 0 ? "" : field.values.c_string();
}

std::optional<std::uint64_t> RpmHeader::number(std::uint32_t tag) const {
  Field field = find(tag);
  if (field.count == 0) return std::nullopt;
  if (field.type == kType64Bits) return field.values.big<std::uint64_t>();
  if (field.type != kType32Bits) throw FormatError("an rpm header has something else where a number belongs");
  return field.values.big<std::uint32_t>();
}

std::string RpmHeader::name() const {
  if (text(kTagName).empty()) throw FormatError("an rpm header names no package");
  return std::string(text(kTagName));
}

std::string RpmHeader::version() const {
  const std::optional<std::uint64_t> epoch = number(kTagEpoch);
  return (epoch ? std::to_string(*epoch) + ":" : "").append(text(kTagVersion)).append("-").append(text(kTagRelease));
}

std::string RpmHeader::architecture() const { return std::string(text(kTagArchitecture)); }

std::vector<std::string> RpmHeader::paths(std::uint64_t& budget) const {
  Field folder_names = find(kTagFolders);
  Field indexes = find(kTagFolderIndexes);
  Field base_names = find(kTagBaseNames);
  if (folder_names.count > kMostFolders || indexes.count != base_names.count)
    throw FormatError("an rpm header's list of files is damaged");
  std::vector<std::string_view> folders;
  while (folders.size() < folder_names.count) folders.push_back(folder_names.values.c_string());

  std::vector<std::string> paths;
  while (paths.size() < base_names.count) {
    const auto index = indexes.values.big<std::uint32_t>();
    if (index >= folders.size()) throw FormatError("an rpm header's list of files is damaged");
    const std::string_view base_name = base_names.values.c_string();
    const std::uint64_t cost = sizeof(std::string) + folders[index].size() + base_name.size();
    if (cost > budget) throw FormatError("its lists of files are larger than the limit");
    budget -= cost;
    paths.emplace_back(folders[index]).append(base_name);
  }
  return paths;
}

}  // namespace gfxstack::binary
