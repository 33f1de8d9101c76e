#include "inputs/binary/bundle_layout.hpp"

#include <algorithm>
#include <bit>

#include "inputs/binary/bundle.hpp"

namespace gfxstack::binary {
namespace {

using util::Bytes;
using util::FormatError;
using util::Input;

// Entries for the host, for other makers' GPUs and empty ones stay.
std::vector<BundleRow> kept_rows(const std::vector<BundleRow>& rows, const EntryChoice& choose) {
  std::vector<std::string> targets;
  const auto target_of = [](const BundleRow& row) { return row.size > 0 ? target_in_entry_id(row.id) : std::nullopt; };
  for (const BundleRow& row : rows)
    if (const std::optional<std::string> target = target_of(row)) targets.push_back(*target);
  const std::vector<bool> chosen = choose(targets);
  // A bundle with no code at all could be taken for a damaged one. With some other GPU's it fails as it did before.
  const BundleRow* smallest = nullptr;
  for (const BundleRow& row : rows)
    if (target_of(row) && (smallest == nullptr || row.size < smallest->size)) smallest = &row;
  if (std::ranges::count(chosen, true) > 0) smallest = nullptr;

  std::vector<BundleRow> kept;
  std::size_t next = 0;
  for (const BundleRow& row : rows)
    if (!target_of(row) || chosen.at(next++) || &row == smallest) kept.push_back(row);
  return kept;
}

}  // namespace

std::optional<NewLayout> lay_out(const BundleTable& old, const EntryChoice& choose) {
  std::vector<BundleRow> rows = kept_rows(old.rows, choose);
  if (rows.size() == old.rows.size()) return std::nullopt;
  std::vector<BundleRow*> by_offset;
  by_offset.reserve(rows.size());
  for (BundleRow& row : rows) by_offset.push_back(&row);
  std::ranges::stable_sort(by_offset, {}, [](const BundleRow* row) { return std::pair(row->offset, row->size); });

  NewLayout layout{.size = bytes_of(rows).size()};
  std::uint64_t old_end = layout.size;
  for (BundleRow* row : by_offset) {
    const Move move{row->offset, aligned_like(row->offset, layout.size), row->size};
    if (move.size > 0 && move.from < old_end) throw FormatError("a bundle's entries overlap");
    if (move.size > 0) layout.payloads.push_back(move);
    old_end = std::max(old_end, move.from + move.size);
    row->offset = move.to;
    layout.size = move.to + move.size;
  }
  layout.table = bytes_of(rows);
  return layout;
}

void copy_entries(Input& old, const NewLayout& layout, const codec::Sink& sink) {
  sink(layout.table);
  std::uint64_t written = layout.table.size();
  for (const Move& move : layout.payloads) {
    sink(std::string(move.to - written, '\0'));
    old.skip(move.from - old.position());
    copy_bytes(old, move.size, sink);
    written = move.to + move.size;
  }
  sink(std::string(layout.size - written, '\0'));
}

void copy_bytes(Input& old, std::uint64_t count, const codec::Sink& sink) {
  while (count > 0) {
    const Bytes chunk = old.take(count);
    if (chunk.empty()) throw FormatError("a bundle is cut short");
    sink(chunk);
    count -= chunk.size();
  }
}

std::uint64_t aligned_like(std::uint64_t example, std::uint64_t position) {
  const std::uint64_t alignment = std::uint64_t{1}
                                  << static_cast<unsigned>(std::countr_zero(example | kBundleAlignment));
  return (position + alignment - 1) / alignment * alignment;
}

}  // namespace gfxstack::binary
