#include "inputs/binary/data_scan.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "inputs/binary/code_object.hpp"

namespace gfxstack::binary {
namespace {

// No name or header that is looked for is longer than this.
constexpr std::size_t kLongestFound = 96;
// What goes beyond these counts is passed over. They are far above any real file's, and bound the memory.
constexpr std::size_t kMostCodeObjects = 100'000;
constexpr std::size_t kMostLibraryNames = 4096;

// Every name has one of the first two anchors, and every header the third.
constexpr std::array<std::string_view, 3> kAnchors{".so", "rtc", "\177EL"};

using Block = char __attribute__((vector_size(16)));

Block block_at(const char* bytes) {
  Block block;
  std::memcpy(&block, bytes, sizeof block);
  return block;
}

// Tests sixteen places at once, since every byte of every binary comes through here.
bool has_anchor(const char* bytes) {
  const Block first = block_at(bytes);
  const Block second = block_at(bytes + 1);
  const Block third = block_at(bytes + 2);
  const auto starts = [&](std::string_view anchor) {
    return (first == anchor[0]) & (second == anchor[1]) & (third == anchor[2]);
  };
  const auto hits = starts(kAnchors[0]) | starts(kAnchors[1]) | starts(kAnchors[2]);
  std::array<std::uint64_t, 2> halves{};
  std::memcpy(halves.data(), &hits, sizeof halves);
  return (halves[0] | halves[1]) != 0;
}

bool is_library_name(std::string_view text) {
  const std::size_t suffix = text.find(".so");
  return text.starts_with("lib") && suffix != std::string_view::npos &&
         text.find_first_not_of(".0123456789", suffix + 3) == std::string_view::npos &&
         std::ranges::all_of(text, [](char c) { return c > ' ' && c <= 'z' && c != '%' && c != '*'; });
}

// The seam between two chunks is searched again, so what is not beyond the last find is known already.
void add_found(std::uint64_t offset, std::string_view bytes, std::size_t most, std::vector<DataScan::Found>& all) {
  if (all.size() < most && (all.empty() || all.back().offset < offset)) all.push_back({offset, std::string(bytes)});
}

}  // namespace

void DataScan::feed(util::Bytes chunk, std::uint64_t offset) {
  if (offset != end_) tail_.clear();
  const std::size_t kept = tail_.size();
  if (kept > 0) search(std::string(tail_).append(chunk.substr(0, kLongestFound)), offset - kept);
  search(chunk, offset);
  tail_.append(chunk.substr(chunk.size() - std::min(chunk.size(), kLongestFound)));
  tail_.erase(0, tail_.size() - std::min(tail_.size(), kLongestFound));
  end_ = offset + chunk.size();
}

void DataScan::search(util::Bytes bytes, std::uint64_t offset) {
  for (std::size_t start = 0; start < bytes.size(); start += sizeof(Block)) {
    if (start + sizeof(Block) + 2 <= bytes.size() && !has_anchor(bytes.data() + start)) continue;
    for (std::size_t at = start; at < std::min(start + sizeof(Block), bytes.size()); ++at)
      if (std::ranges::count(kAnchors, bytes.substr(at, 3)) > 0) examine(bytes, at, offset);
  }
}

void DataScan::examine(util::Bytes bytes, std::size_t at, std::uint64_t offset) {
  if (const util::Bytes header = bytes.substr(at, kElfHeaderSize); ElfHeader::is_supported(header)) {
    if (header.size() == kElfHeaderSize && is_rocm_code_object(ElfHeader::parse(header)))
      add_found(offset + at, header, kMostCodeObjects, code_objects_);
    return;
  }
  const std::size_t from = at - std::min(at, kLongestFound);
  const util::Bytes around = bytes.substr(from, 2 * kLongestFound);
  const std::size_t before = around.rfind('\0', at - from);
  const std::size_t after = around.find('\0', at - from);
  if (before == util::Bytes::npos || after == util::Bytes::npos || after - before >= kLongestFound) return;
  // A linker may store a name as the end of a longer path, and other constants may come right before it.
  std::string_view text = around.substr(before + 1, after - before - 1);
  const auto is_boundary = [](char c) { return c <= ' ' || c > 'z' || c == '/'; };
  text.remove_prefix(
      static_cast<std::size_t>(std::find_if(text.rbegin(), text.rend(), is_boundary).base() - text.begin()));
  if (text == kCompileFunction || is_library_name(text))
    add_found(offset + from + after - text.size(), text, kMostLibraryNames, names_);
}

}  // namespace gfxstack::binary
