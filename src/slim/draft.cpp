#include "slim/draft.hpp"

#include <mutex>

#include "binary/bundle_layout.hpp"
#include "binary/thin_at_sight.hpp"
#include "util/pack.hpp"

namespace gfxstack::slim {
namespace {

using image::Entry;
using util::Bytes;
using util::Input;

// A layer that stays as it is was drafted in vain, so one is given up if this much of it goes by with nothing to drop.
constexpr std::uint64_t kPatience = util::kGiB;
constexpr std::size_t kLengthSize = sizeof(std::uint64_t);

}  // namespace

// The file of held things has, for each entry: the length of its packed attributes, those, and its content if that is
// held. All of it is gzipped.
class Draft::Writer {
 public:
  Writer(const Guess& guess, const util::Path& stem, codec::Compression compression)
      : guess_(guess),
        draft_(std::make_unique<Draft>(stem)),
        held_file_(util::File::create(draft_->held_file_)),
        chunks_file_(util::File::create(draft_->chunks_file_)),
        held_(codec::Compression::gzip, [this](Bytes bytes) { held_file_.write(bytes); }),
        chunks_(compression, [this](Bytes chunk) {
          chunks_file_.write(chunk);
          draft_->chunk_offsets_.push_back(draft_->chunk_offsets_.back() + chunk.size());
        }) {}

  bool is_worth_going_on() const { return !has_failed_ && (expects_change_ || seen_ < kPatience); }

  // Throws only what reading or the scan throws.
  void visit(const Entry& entry, const util::Content* content, const image::Visitor& scan) {
    const std::size_t index = count_++;
    seen_ += entry.size;
    const bool goes = content != nullptr && guess_.drops(entry.path);
    expects_change_ = expects_change_ || goes;
    attempt([&] { hold_attributes(entry); });
    if (content == nullptr || (goes && !holds(entry))) return scan(entry, content);
    const auto scan_from = [&](Input& input) {
      const util::Content shared{input, content->size, nullptr};
      scan(entry, &shared);
    };
    if (holds(entry)) return hold_while(content->input, scan_from);
    util::read_together(content->input, scan_from, [&](Input& input) { attempt([&] { pack(index, entry, input); }); });
  }

  std::unique_ptr<Draft> finish() {
    attempt([&] {
      held_.finish();
      chunks_.rest();
    });
    return expects_change_ && !has_failed_ ? std::move(draft_) : nullptr;
  }

 private:
  // The job can be done without a draft, and needs less disk that way.
  template <class Step>
  void attempt(Step step) try {
    if (!has_failed_) step();
  } catch (const util::Error&) {
    has_failed_ = true;
  }

  void hold_attributes(const Entry& entry) {
    util::Packer packer;
    packer.put(entry.attributes == nullptr ? image::Attributes() : (*entry.attributes)());
    const std::string bytes = packer.take();
    const std::uint64_t length = bytes.size();
    held_.write({reinterpret_cast<const char*>(&length), kLengthSize});
    held_.write(bytes);
  }

  void hold_while(Input& content, const std::function<void(Input&)>& use) {
    Input input(util::stream_of([&] {
      const Bytes chunk = content.take();
      attempt([&] { held_.write(chunk); });
      return chunk;
    }));
    use(input);
    input.skip();
  }

  void pack_rest(Input& input) {
    for (Bytes chunk; !(chunk = input.take()).empty();) chunks_.write(chunk);
  }

  // Nothing if the file is lost to the draft.
  std::optional<binary::Sighted> thin(const Entry& entry, Input& input, Thinned& thinned) const try {
    std::mutex mutex;
    return binary::thin_at_sight(input, entry.size, [&](const std::vector<std::string>& targets) {
      const std::vector<bool> kept = guess_.choose(targets);
      const std::scoped_lock lock(mutex);
      return thinned.choices[targets] = kept;
    });
  } catch (const util::FormatError&) {
    return std::nullopt;
  }

  void pack(std::size_t index, const Entry& entry, Input& input) {
    Thinned thinned;
    const std::optional<binary::Sighted> sighted = guess_.thins() ? thin(entry, input, thinned) : binary::Sighted();
    if (!sighted) return;
    Piece& piece = draft_->pieces_[index] = {.first_chunk = chunks_.chunks_started()};
    if (sighted->thin) {
      thinned.fatbin = sighted->fatbin;
      thinned.sums = Sums::of(sighted->thin, {Guess::needs_sha256(entry.path), Guess::needs_md5(entry.path)},
                              [&](Input& thin) { pack_rest(thin); });
      piece.thinned = std::move(thinned);
      expects_change_ = true;
    } else {
      Input passed(util::stream_of(sighted->passed ? sighted->passed : util::source_of(Bytes())));
      pack_rest(passed);
      pack_rest(input);
    }
    piece.plain = chunks_.cut();
    piece.end_chunk = chunks_.chunks_started();
  }

  const Guess& guess_;
  std::unique_ptr<Draft> draft_;
  util::File held_file_;
  util::File chunks_file_;
  codec::ChunkedEncoder held_;
  codec::ChunkPacker chunks_;
  std::size_t count_ = 0;
  std::uint64_t seen_ = 0;
  bool expects_change_ = false;
  bool has_failed_ = false;
};

std::unique_ptr<Draft> Draft::make(const image::Layer& layer, const image::Visitor& scan, image::Meter& meter,
                                   const Guess& guess, const util::Path& stem, codec::Compression compression) {
  std::optional<Writer> writer(std::in_place, guess, stem, compression);
  layer.read(
      [&](const Entry& entry, const util::Content* content) {
        if (writer && !writer->is_worth_going_on()) writer.reset();
        writer ? writer->visit(entry, content, scan) : scan(entry, content);
      },
      meter);
  return writer ? writer->finish() : nullptr;
}

Draft::Draft(const util::Path& stem) : held_file_(stem.string() + "-held"), chunks_file_(stem.string() + "-chunks") {}

Draft::~Draft() {
  std::error_code ignored;
  std::filesystem::remove(held_file_, ignored);
  std::filesystem::remove(chunks_file_, ignored);
}

void Draft::replay(const inventory::LayerFacts& records, const image::Visitor& visit) const {
  Input stored(util::stream_of(util::source_of(util::File::open(held_file_))));
  Input held(util::read_ahead(codec::decompress(stored, codec::Compression::gzip)));
  for (const inventory::FileRecord& record : records) {
    image::Attributes attributes;
    util::Unpacker(held.read(util::Cursor(held.read(kLengthSize), "a draft").u64())).get(attributes);
    const image::AttributeReader read_attributes = [&] { return attributes; };
    Entry entry = record.entry;
    entry.attributes = &read_attributes;
    const bool has_content = entry.type == image::EntryType::file && holds(entry);
    Input input(util::next_bytes(held, has_content ? entry.size : 0));
    const util::Content content{input, entry.size, nullptr};
    visit(entry, has_content ? &content : nullptr);
    input.skip();
  }
  // The end has the checksum.
  if (held.skip() != 0) throw util::Error("its draft has more than was scanned");
}

const Piece* Draft::piece(std::size_t index) const {
  const auto found = pieces_.find(index);
  return found == pieces_.end() ? nullptr : &found->second;
}

void Draft::spend(const Piece& piece, const std::function<void(const codec::Packed&)>& use) const {
  const std::uint64_t start = chunk_offsets_.at(piece.first_chunk);
  const std::uint64_t size = chunk_offsets_.at(piece.end_chunk) - start;
  use({util::slice(util::source_of(util::File::open(chunks_file_)), start, size, "a draft"), piece.plain});
  util::discard_range(chunks_file_, start, size);
}

}  // namespace gfxstack::slim
