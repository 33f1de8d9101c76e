#include "inputs/binary/kpack.hpp"

#include <fmt/core.h>

#include <set>

#include "base/util/value.hpp"
#include "inputs/binary/bundle.hpp"

namespace gfxstack::binary {
namespace {

using util::FormatError;

constexpr std::uint64_t kKpackHeaderSize = 16;
constexpr std::uint64_t kLargestKpackTable = 16 * util::kMiB;

}  // namespace

bool starts_kpack_archive(util::Bytes head) { return head.starts_with("KPAK") && head.size() > 5 && head[5] == '\0'; }

GpuCode read_kpack_archive(const util::Content& content) {
  util::Cursor header(content.input.peek(kKpackHeaderSize), "the kpack header");
  if (const std::uint32_t version = header.skip(4).u32(); version != 1)
    throw FormatError(fmt::format("kpack version {} is not known", version));
  const std::uint64_t table_offset = header.u64();
  if (table_offset < kKpackHeaderSize || table_offset >= content.size)
    throw FormatError("the kpack archive is cut short");
  if (content.size - table_offset > kLargestKpackTable) throw FormatError("the kpack table is larger than the limit");
  content.input.skip(table_offset);
  const util::Value table = util::parse_msgpack(content.input.read(kLargestKpackTable));
  if (!table["toc"].is_object()) throw FormatError("the kpack archive has no table of contents");

  GpuCode code{.kind = FileKind::kpack_archive};
  for (const auto& [key, targets] : table["toc"].object()) {
    Bundle& bundle = code.bundles.emplace_back(Bundle{.container = Container::kpack, .key = key});
    for (const auto& [target, entry] : targets.object())
      bundle.entries.push_back({.target = target_in_entry_id(target).value_or(target),
                                .bytes = static_cast<std::uint64_t>(entry["original_size"].integer())});
  }
  share_stored_bytes(code.bundles, table_offset);
  return code;
}

KpackMarker read_kpack_marker(util::Bytes marker, util::Bytes wrappers) {
  const util::Value fields = util::parse_msgpack(marker);
  std::set<std::uint64_t> indices;
  for (util::Cursor rows(wrappers, ".hipFatBinSegment"); !rows.empty();) {
    const bool moved = rows.take(4) == "HIPK";
    const std::uint64_t index = rows.skip(12).u64();
    if (moved) indices.insert(index);
  }
  if (indices.empty()) indices.insert(0);
  KpackMarker result{.search_paths = fields["kpack_search_paths"].strings()};
  for (const std::uint64_t index : indices)
    result.keys.push_back(fmt::format("{}#{}", fields["kernel_name"].string(), index));
  return result;
}

}  // namespace gfxstack::binary
