#include "commands/slim/draft/draft.hpp"

#include <mutex>

#include "base/util/pack.hpp"
#include "inputs/binary/thin_at_sight.hpp"

namespace gfxstack::slim {
namespace {

using image::Entry;
using util::Bytes;
using util::Input;

// A layer that stays as it is was drafted in vain, so one is given up if this much of it comes before anything to drop.
constexpr std::uint64_t kMostBytesWithoutSaving = util::kGiB;
constexpr std::size_t kLengthSize = sizeof(std::uint64_t);

}  // namespace

// The file of held things has, for each entry: the length of its packed attributes, those, and its content if that is
// held. All of it is gzipped.
class Draft::Writer {
 public:
  Writer(const Guess& guess, const util::Path& stem, codec::Compression compression)
      : guess_(guess),
        draft_(std::make_unique<Draft>(stem, compression)),
        held_file_(util::File::create(draft_->held_file_)),
        held_(codec::Compression::gzip, [this](Bytes bytes) { held_file_.write(bytes); }) {}

  bool has_given_up() const { return has_given_up_; }

  // Throws only what reading or the scan throws.
  void visit(const Entry& entry, const util::Content* content, const image::Visitor& scan) {
    const std::size_t index = count_++;
    const bool goes = content != nullptr && guess_.drops(entry.path);
    expects_change_ = expects_change_ || goes;
    attempt([&] { hold_attributes(entry); });
    if (content == nullptr || (goes && !holds(entry))) return scan(entry, content);
    const auto scan_from = [&](Input& input) {
      const util::Content shared{input, content->size, nullptr};
      scan(entry, &shared);
    };
    if (holds(entry)) {
      weigh_copy(entry);
      return hold_while(content->input, scan_from);
    }
    util::read_together(content->input, scan_from, [&](Input& input) { attempt([&] { pack(index, entry, input); }); });
  }

  std::unique_ptr<Draft> finish() {
    attempt([&] {
      held_.finish();
      draft_->stash_.close();
    });
    return expects_change_ && !has_given_up_ ? std::move(draft_) : nullptr;
  }

 private:
  // The job can be done without a draft, and needs less disk that way.
  template <class Step>
  void attempt(Step step) try {
    if (!has_given_up_) step();
  } catch (const util::Error&) {
    has_given_up_ = true;
  }

  void weigh_copy(const Entry& entry) {
    copied_ += entry.size;
    has_given_up_ = has_given_up_ || (!expects_change_ && copied_ > kMostBytesWithoutSaving);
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
    for (Bytes chunk; !(chunk = input.take()).empty();) draft_->stash_.write(chunk);
  }

  // Nothing if the file is lost to the draft.
  std::optional<binary::ThinnedStream> thin(const Entry& entry, Input& input, Thinned& thinned) const try {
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
    const std::optional<binary::ThinnedStream> stream =
        guess_.thins() ? thin(entry, input, thinned) : binary::ThinnedStream();
    if (stream && !stream->thin) weigh_copy(entry);
    if (!stream || has_given_up_) return;
    DraftedFile& piece = draft_->pieces_[index];
    if (stream->thin) {
      thinned.fatbin = stream->fatbin;
      thinned.sums = Sums::of(stream->thin, {Guess::needs_sha256(entry.path), Guess::needs_md5(entry.path)},
                              [&](Input& thin) { pack_rest(thin); });
      piece.thinned = std::move(thinned);
      expects_change_ = true;
    } else {
      Input passed(util::stream_of(stream->passed ? stream->passed : util::source_of(Bytes())));
      pack_rest(passed);
      pack_rest(input);
    }
    piece.location = draft_->stash_.end_file();
  }

  const Guess& guess_;
  std::unique_ptr<Draft> draft_;
  util::File held_file_;
  codec::ChunkedEncoder held_;
  std::size_t count_ = 0;
  std::uint64_t copied_ = 0;
  bool expects_change_ = false;
  bool has_given_up_ = false;
};

std::unique_ptr<Draft> Draft::make(const image::Layer& layer, const image::Visitor& scan, image::Meter& meter,
                                   const Guess& guess, const util::Path& stem, codec::Compression compression) {
  std::optional<Writer> writer(std::in_place, guess, stem, compression);
  layer.read(
      [&](const Entry& entry, const util::Content* content) {
        if (writer && writer->has_given_up()) writer.reset();
        writer ? writer->visit(entry, content, scan) : scan(entry, content);
      },
      meter);
  return writer ? writer->finish() : nullptr;
}

Draft::Draft(const util::Path& stem, codec::Compression compression) : held_file_(stem), stash_(stem, compression) {}

Draft::~Draft() {
  std::error_code ignored;
  std::filesystem::remove(held_file_, ignored);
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

const DraftedFile* Draft::piece(std::size_t index) const {
  const auto found = pieces_.find(index);
  return found == pieces_.end() ? nullptr : &found->second;
}

}  // namespace gfxstack::slim
