#include "binary/thin_bundle.hpp"

#include <algorithm>
#include <bit>
#include <condition_variable>
#include <mutex>

#include "binary/bundle.hpp"
#include "binary/bundle_headers.hpp"
#include "binary/excerpt.hpp"
#include "binary/patchwork.hpp"
#include "codec/compress.hpp"
#include "codec/digest.hpp"
#include "util/parallel.hpp"

namespace gfxstack::binary {
namespace {

using util::Bytes;
using util::FormatError;
using util::Input;
using util::SourcePtr;

constexpr std::size_t kMostBundles = 100'000;
constexpr std::size_t kMostBundlesAtOnce = 16;

// Holds a share of the memory that all threads together may spend on the codecs' windows.
class MemoryShare {
 public:
  explicit MemoryShare(std::uint64_t bytes) : bytes_(bytes) {
    std::unique_lock lock(pool().mutex);
    pool().freed.wait(lock, [&] { return pool().taken == 0 || pool().taken + bytes_ <= kBudget; });
    pool().taken += bytes_;
  }
  ~MemoryShare() {
    const std::scoped_lock lock(pool().mutex);
    pool().taken -= bytes_;
    pool().freed.notify_all();
  }
  MemoryShare(const MemoryShare&) = delete;
  MemoryShare& operator=(const MemoryShare&) = delete;

 private:
  static constexpr std::uint64_t kBudget = 448 * util::kMiB;

  struct Pool {
    std::mutex mutex;
    std::condition_variable freed;
    std::uint64_t taken = 0;
  };

  static Pool& pool() {
    static Pool one;
    return one;
  }

  std::uint64_t bytes_;
};

// Where one file's new bundles wait, so that thousands of them share one allowance of memory and one scratch file.
class Shelf {
 public:
  SourcePtr put(const SourcePtr& bytes) {
    const std::scoped_lock lock(mutex_);
    const std::uint64_t start = size_;
    Input input(util::stream_of(bytes));
    for (Bytes chunk; !(chunk = input.take()).empty(); size_ += chunk.size()) kept_->keep(size_, chunk);
    return util::slice(kept_, start, bytes->size(), "a bundle");
  }

 private:
  std::mutex mutex_;
  std::shared_ptr<Excerpt> kept_ = std::make_shared<Excerpt>(Input::kAll);
  std::uint64_t size_ = 0;
};

struct Move {
  std::uint64_t from = 0;
  std::uint64_t to = 0;
  std::uint64_t size = 0;
};

struct NewLayout {
  std::string table;
  std::vector<Move> payloads;  // in order
  std::uint64_t size = 0;
};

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

SourcePtr thin_plain(const SourcePtr& bundle, const EntryChoice& choose) {
  Input input(util::stream_of(bundle));
  const std::optional<NewLayout> layout = lay_out(peek_bundle_table(input, bundle->size()), choose);
  if (!layout) return bundle;
  auto thin = std::make_shared<Patchwork>();
  thin->overwrite(0, layout->table);
  for (const Move& move : layout->payloads) {
    thin->pad_to(move.to);
    thin->append(util::slice(bundle, move.from, move.size, "a bundle's entry"));
  }
  thin->pad_to(layout->size);
  return thin;
}

void copy_entries(Input& inflated, const NewLayout& layout, const codec::Sink& sink) {
  sink(layout.table);
  std::uint64_t written = layout.table.size();
  for (const Move& move : layout.payloads) {
    sink(std::string(move.to - written, '\0'));
    inflated.skip(move.from - inflated.position());
    while (inflated.position() < move.from + move.size) {
      const Bytes chunk = inflated.take(move.from + move.size - inflated.position());
      if (chunk.empty()) throw FormatError("a compressed bundle is cut short");
      sink(chunk);
    }
    written = move.to + move.size;
  }
  sink(std::string(layout.size - written, '\0'));
}

SourcePtr thin_compressed(const SourcePtr& bundle, const EntryChoice& choose, Shelf& shelf) {
  Input input(util::stream_of(bundle));
  CompressedHeader header = peek_compressed_header(input, bundle->size());
  input.consume(header.size);
  const MemoryShare share(2 * std::min(header.inflated_size, codec::kFrameWindow));
  Input inflated(util::buffered(codec::decompress(input, header.compression, codec::Frames::one)));
  const std::optional<NewLayout> layout = lay_out(peek_bundle_table(inflated, header.inflated_size), choose);
  if (!layout) return bundle;

  const auto frame = std::make_shared<Excerpt>(Input::kAll);
  header.total = header.size;
  header.inflated_size = layout->size;
  const auto encoder = codec::frame_encoder(header.compression, layout->size, [&](Bytes bytes) {
    frame->keep(std::exchange(header.total, header.total + bytes.size()), bytes);
  });
  codec::Digester hash("md5:");
  copy_entries(inflated, *layout, [&](Bytes bytes) {
    hash.update(bytes);
    encoder->write(bytes);
  });
  encoder->finish();
  // The compiler may have packed it harder.
  if (header.total >= bundle->size()) return bundle;

  const auto thin = std::make_shared<Patchwork>();
  thin->overwrite(0, bytes_of(header, codec::digest_bytes(hash.finish())));
  thin->pad_to(header.size);
  thin->append(util::slice(frame, header.size, header.total - header.size, "a bundle"));
  return shelf.put(thin);
}

}  // namespace

std::uint64_t aligned_like(std::uint64_t example, std::uint64_t position) {
  const std::uint64_t alignment = std::uint64_t{1}
                                  << static_cast<unsigned>(std::countr_zero(example | kBundleAlignment));
  return (position + alignment - 1) / alignment * alignment;
}

std::vector<PlacedBundle> split_into_bundles(const SourcePtr& whole) {
  std::vector<PlacedBundle> bundles;
  Input input(util::stream_of(whole));
  for (input.skip_zeros(whole->size()); input.position() < whole->size(); input.skip_zeros(whole->size())) {
    const std::uint64_t room = whole->size() - input.position();
    const Bytes magic = input.peek(kCompressedMagic.size());
    if (magic == kOffloadBinaryMagic) throw FormatError("its code is in offload binaries, not in bundles");
    const bool is_compressed = magic == kCompressedMagic;
    if (is_compressed && peek_compressed_header(input, room).version == 1)
      throw FormatError("its compressed bundles are of version 1, which does not give their size");
    if (bundles.size() == kMostBundles) throw FormatError("it has too many bundles");
    const std::uint64_t size =
        is_compressed ? peek_compressed_header(input, room).total : peek_bundle_table(input, room).size;
    bundles.push_back({input.position(), util::slice(whole, input.position(), size, "a bundle")});
    input.skip(size);
  }
  return bundles;
}

std::vector<SourcePtr> thin_bundles(const std::vector<PlacedBundle>& bundles, const EntryChoice& choose) {
  std::vector<SourcePtr> thin(bundles.size());
  Shelf shelf;
  std::atomic<bool> cancelled{false};
  util::run_in_parallel(bundles.size(), kMostBundlesAtOnce, cancelled, [&](std::size_t index) {
    util::throw_if_interrupted();
    const SourcePtr& bundle = bundles[index].bytes;
    thin[index] = bundle->head(kCompressedMagic.size()) == kCompressedMagic ? thin_compressed(bundle, choose, shelf)
                                                                            : thin_plain(bundle, choose);
  });
  return thin;
}

}  // namespace gfxstack::binary
