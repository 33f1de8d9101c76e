#include "inputs/binary/thin_bundle.hpp"

#include <algorithm>
#include <deque>
#include <mutex>

#include "base/codec/compress.hpp"
#include "base/codec/digest.hpp"
#include "base/util/budget.hpp"
#include "base/util/interrupt.hpp"
#include "base/util/lists.hpp"
#include "base/util/parallel.hpp"
#include "inputs/binary/bundle.hpp"
#include "inputs/binary/bundle_headers.hpp"
#include "inputs/binary/excerpt.hpp"
#include "inputs/binary/patchwork.hpp"

namespace gfxstack::binary {
namespace {

using util::Bytes;
using util::FormatError;
using util::Input;
using util::SourcePtr;

constexpr std::size_t kMostBundlesAtOnce = 16;
constexpr std::uint64_t kLargestHeld = 16 * util::kMiB;
constexpr std::size_t kEnoughForTable = 2 * kMostEntries * kLongestId;

// The memory that all threads together may spend on the codecs' windows.
util::Budget& memory_for_windows() {
  static util::Budget budget(448 * util::kMiB);
  return budget;
}

// Where one file's new bundles wait, so that thousands of them share one allowance of memory and one scratch file.
class Shelf {
 public:
  SourcePtr put(const std::function<void(const codec::Sink&)>& write) {
    const std::scoped_lock lock(mutex_);
    const std::uint64_t start = size_;
    write([this](Bytes bytes) { kept_->keep(std::exchange(size_, size_ + bytes.size()), bytes); });
    return util::slice(kept_, start, size_ - start, "a bundle");
  }

  SourcePtr put(Input& input, std::uint64_t count) {
    return put([&](const codec::Sink& sink) { copy_bytes(input, count, sink); });
  }

  SourcePtr put(const SourcePtr& bytes) {
    Input input(util::stream_of(bytes));
    return put(input, bytes->size());
  }

 private:
  std::mutex mutex_;
  std::shared_ptr<Excerpt> kept_ = std::make_shared<Excerpt>(Input::kAll);
  std::uint64_t size_ = 0;
};

void thin_plain(Input& old, std::uint64_t size, const EntryChoice& choose, Shelf& shelf, ThinBundle& result) {
  const std::optional<NewLayout> layout = lay_out(peek_bundle_table(old, size), choose);
  result.has_changed = layout.has_value();
  result.bytes =
      layout ? shelf.put([&](const codec::Sink& sink) { copy_entries(old, *layout, sink); }) : shelf.put(old, size);
}

// A compressed bundle, inflated as far as its table.
struct Opened {
  Opened(Input& input, std::uint64_t size, const EntryChoice& choose)
      : header(peek_compressed_header(input, size)),
        inflated(util::buffered(codec::decompress(input, header.compression, codec::Frames::one))) {
    input.consume(header.size);
    layout = lay_out(peek_bundle_table(inflated, header.inflated_size), choose);
  }

  CompressedHeader header;
  Input inflated;
  std::optional<NewLayout> layout;
};

// Null if it would be no smaller.
SourcePtr thin_compressed(Input& input, std::uint64_t size, const EntryChoice& choose) {
  Opened old(input, size, choose);
  const std::optional<NewLayout>& layout = old.layout;
  if (!layout) return nullptr;
  // A window takes memory only as it fills.
  const util::Budget::Share share(memory_for_windows(), std::min(old.header.inflated_size, codec::kFrameWindow) +
                                                            std::min(layout->size, codec::kFrameWindow));

  CompressedHeader header = old.header;
  const auto frame = std::make_shared<Excerpt>(Input::kAll);
  header.total = header.size;
  header.inflated_size = layout->size;
  // Builds for the two xnack modes are nearly the same.
  const auto repeats = layout->payloads.size() > 1 ? codec::FarRepeats::likely : codec::FarRepeats::unlikely;
  const auto encoder = codec::frame_encoder(header.compression, layout->size, repeats, [&](Bytes bytes) {
    frame->keep(std::exchange(header.total, header.total + bytes.size()), bytes);
  });
  codec::Digester hash("md5:");
  copy_entries(old.inflated, *layout, [&](Bytes bytes) {
    hash.update(bytes);
    encoder->write(bytes);
  });
  encoder->finish();
  // The compiler may have packed it harder.
  if (header.total >= size) return nullptr;

  const auto thin = std::make_shared<Patchwork>();
  thin->overwrite(0, bytes_of(header, codec::digest_bytes(hash.finish())));
  thin->pad_to(header.size);
  thin->append(util::slice(frame, header.size, header.total - header.size, "a bundle"));
  return thin;
}

// What has gone by is not kept, so its table is first read from a copy of its start.
void thin_large_compressed(Input& old, std::uint64_t size, const EntryChoice& choose, Shelf& shelf,
                           ThinBundle& result) {
  Input start(old.peek(kEnoughForTable));
  result.has_changed = Opened(start, size, choose).layout.has_value();
  const SourcePtr thin = result.has_changed ? thin_compressed(old, size, choose) : nullptr;
  if (result.has_changed && !thin) throw FormatError("one of its bundles would be no smaller");
  result.bytes = thin ? shelf.put(thin) : shelf.put(old, size);
}

// What bytes mean that are neither a bundle nor zeros.
enum class OtherBytes { damage, the_end };

// Moves to the start of the next bundle, and gives its size; 0 at the end.
std::uint64_t reach_bundle(Input& input, std::uint64_t end, std::size_t count_so_far, OtherBytes others) {
  input.skip_zeros(end);
  if (input.position() >= end || (others == OtherBytes::the_end && !starts_container(input.peek(32)))) return 0;
  if (count_so_far == kMostBundles) throw FormatError("it has too many bundles");
  const std::uint64_t room = end - input.position();
  if (input.peek(kCompressedMagic.size()) != kCompressedMagic) return peek_bundle_table(input, room).size;
  const CompressedHeader header = peek_compressed_header(input, room);
  if (header.version == 1) throw FormatError("one of its bundles does not give its size");
  return header.total;
}

// Threads take turns to read a bundle. A small compressed one is thinned after the turn, and others as they go by.
class Thinning {
 public:
  Thinning(Input& input, std::uint64_t size, OtherBytes others, const EntryChoice& choose)
      : input_(input), size_(size), others_(others), choose_(choose) {}

  std::vector<ThinBundle> run() {
    std::atomic<bool> cancelled{false};
    util::run_in_parallel(kMostBundlesAtOnce, kMostBundlesAtOnce, cancelled, [&](std::size_t /*worker*/) {
      while (!cancelled && do_next()) util::throw_if_interrupted();
    });
    return {done_.begin(), done_.end()};
  }

 private:
  // False at the end.
  bool do_next() {
    std::unique_lock turn(mutex_);
    // It stays set if reading fails, since the input then stands nowhere.
    if (std::exchange(has_ended_, true)) return false;
    const std::uint64_t size = reach_bundle(input_, size_, done_.size(), others_);
    if (size == 0) return false;
    ThinBundle& result = done_.emplace_back(ThinBundle{.old_offset = input_.position(), .old_size = size});
    Input old(util::next_bytes(input_, size));
    const bool is_compressed = old.peek(kCompressedMagic.size()) == kCompressedMagic;
    SourcePtr held;
    if (!is_compressed) {
      thin_plain(old, size, choose_, shelf_, result);
    } else if (size > kLargestHeld) {
      thin_large_compressed(old, size, choose_, shelf_, result);
    } else {
      held = keep_whole(old, size);
    }
    old.skip();
    has_ended_ = false;
    turn.unlock();

    if (!held) return true;
    Input again(util::stream_of(held));
    const SourcePtr thin = thin_compressed(again, size, choose_);
    result.has_changed = thin != nullptr;
    result.bytes = shelf_.put(thin ? thin : held);
    return true;
  }

  Input& input_;
  std::uint64_t size_;
  OtherBytes others_;
  const EntryChoice& choose_;
  Shelf shelf_;
  std::mutex mutex_;
  std::deque<ThinBundle> done_;
  bool has_ended_ = false;
};

}  // namespace

std::vector<std::uint64_t> offsets_of_bundles(Input& input, std::uint64_t size) {
  std::vector<std::uint64_t> offsets;
  while (const std::uint64_t length = reach_bundle(input, size, offsets.size(), OtherBytes::damage)) {
    offsets.push_back(input.position());
    input.skip(length);
  }
  return offsets;
}

std::vector<ThinBundle> thin_bundles(Input& input, std::uint64_t size, const EntryChoice& choose) {
  return Thinning(input, size, OtherBytes::damage, choose).run();
}

bool is_mixed_bundle(Input& input, std::uint64_t end, const EntryChoice& choose) {
  bool is_mixed = false;
  const EntryChoice noting = [&](const std::vector<std::string>& targets) {
    std::vector<bool> kept = choose(targets);
    is_mixed = util::has(kept, true) && util::has(kept, false);
    return kept;
  };
  const std::uint64_t room = end - input.position();
  if (input.peek(kCompressedMagic.size()) == kCompressedMagic) {
    Input start(input.peek(kEnoughForTable));
    const Opened opened(start, room, noting);
  } else {
    lay_out(peek_bundle_table(input, room), noting);
  }
  return is_mixed;
}

std::vector<ThinBundle> thin_leading_bundles(Input& input, std::uint64_t end, const EntryChoice& choose) {
  return Thinning(input, end, OtherBytes::the_end, choose).run();
}

}  // namespace gfxstack::binary
