#include "commands/slim/rewrite.hpp"

#include <sys/stat.h>

#include <algorithm>

#include "base/util/parallel.hpp"
#include "base/util/text.hpp"
#include "inputs/binary/excerpt.hpp"
#include "inputs/binary/thin_file.hpp"

namespace gfxstack::slim {
namespace {

using image::Attributes;
using image::Entry;
using image::EntryType;
using inventory::Placing;
using inventory::Stored;

// A file up to this size is held whole, so that it can still be copied if it cannot be thinned.
constexpr std::uint64_t kLargestHeld = 16 * util::kMiB;

Entry whiteout_for(const Entry& entry) {
  const std::string_view name = util::base_name(entry.path);
  return {.path = entry.path.substr(0, entry.path.size() - name.size()).append(".wh.").append(name)};
}

}  // namespace

// One layer on its way.
class Rewriter::Pass {
 public:
  Pass(Rewriter& whole, std::size_t layer, std::unique_ptr<Draft> draft)
      : whole_(whole), layer_(layer), draft_(std::move(draft)) {}

  // False if large files turned out to need copying after they had gone by. The next reading copies them.
  bool read(FileSink& sink, image::Meter& meter) {
    sink_ = &sink;
    is_spoilt_ = false;
    held_.clear();
    const inventory::LayerFacts& records = *whole_.inventory_.layers()[layer_];
    std::size_t next = 0;
    const auto require_same = [](bool is_same) {
      if (!is_same) throw util::Error("it changed while it was being read");
    };
    const auto visit_next = [&](const Entry& entry, const util::Content* content) {
      if (whole_.cancelled_) throw util::Error("cancelled");
      if (!entry.problem.empty()) throw util::Error(entry.path + " cannot be copied: " + entry.problem);
      require_same(next < records.size() && records[next].entry.path == entry.path &&
                   records[next].entry.size == entry.size);
      visit(entry, content, next++);
    };
    if (draft_suffices()) {
      draft_->replay(records, visit_next);
      meter += source().stored_bytes;
    } else {
      source().read(visit_next, meter);
    }
    draft_.reset();
    require_same(next == records.size());
    if (is_spoilt_) return false;
    held_.empty() ? sink.finish() : sink.rest();
    return true;
  }

  void tell_plan_of_copies() {
    for (const auto& [file, reason] : copied_) {
      whole_.plan_.unchanged.push_back({whole_.plan_.changes.at(file).path, reason});
      whole_.plan_.changes.erase(file);
    }
  }

  // A list may name files of any layer, so it is written last of all.
  void write_lists() {
    if (held_.empty()) return;
    for (auto& [entry, attributes, stored, text] : held_) {
      const std::string corrected = whole_.lists_.corrected(*stored, text);
      if (corrected != text) note_change();
      entry.size = corrected.size();
      util::Input input(corrected);
      add(entry, attributes, &input, stored);
    }
    sink_->finish();
  }

 private:
  struct HeldList {
    Entry entry;
    Attributes attributes;
    const Stored* stored = nullptr;
    std::string text;  // empty for a hard link
  };

  const image::Layer& source() const { return whole_.inventory_.artifact().layers[layer_]; }

  void note_change() {
    const std::scoped_lock lock(whole_.mutex_);
    whole_.changed_.insert(layer_);
  }

  void add(const Entry& entry, const Attributes& attributes, util::Input* content, const Stored* stored) {
    if (!is_spoilt_) sink_->add(entry, attributes, content, stored);
  }

  const std::vector<Placing>& placings() const { return whole_.inventory_.tree().placings(layer_); }

  // The draft's piece for that entry, if it is what would be made of the file now.
  const DraftedFile* confirmed_piece(std::size_t index) const {
    const DraftedFile* piece = draft_ ? draft_->piece(index) : nullptr;
    const Stored* stored = placings()[index].node == nullptr ? nullptr : placings()[index].node->stored;
    if (piece == nullptr || stored == nullptr || whole_.corrects(stored)) return nullptr;
    if (!piece->thinned) return whole_.plan_.changes.contains(stored) ? nullptr : piece;
    if (!whole_.plan_.changes.contains(stored)) return nullptr;
    const auto& [choices, fatbin, sums] = *piece->thinned;
    const auto is_planned = [&](const auto& choice) {
      return whole_.plan_.wanted.choose(choice.first) == choice.second;
    };
    const binary::Extent& scanned = stored->record->facts->binary.gpu_code.fatbin;
    return std::ranges::all_of(choices, is_planned) && fatbin.offset == scanned.offset && fatbin.size == scanned.size &&
                   sums.meet(whole_.lists_.needs_of(stored))
               ? piece
               : nullptr;
  }

  bool draft_suffices() const {
    if (!draft_) return false;
    const inventory::LayerFacts& records = *whole_.inventory_.layers()[layer_];
    for (std::size_t index = 0; index < records.size(); ++index) {
      const inventory::Node* node = placings()[index].node;
      const bool goes = node != nullptr && whole_.plan_.drops(*node);
      if (!goes && !Draft::holds(records[index].entry) && confirmed_piece(index) == nullptr) return false;
    }
    return true;
  }

  void visit(const Entry& entry, const util::Content* content, std::size_t index) {
    const Placing& placing = placings()[index];
    const Attributes attributes = entry.attributes == nullptr ? Attributes() : (*entry.attributes)();
    const Stored* stored = placing.node == nullptr ? nullptr : placing.node->stored;
    util::Input* input = content == nullptr ? nullptr : &content->input;
    if (entry.type == EntryType::special && attributes.special_type == S_IFSOCK) return;  // tar has no such thing
    if (placing.node != nullptr && whole_.plan_.drops(*placing.node)) return drop(entry, placing);
    if (whole_.corrects(stored) && is_in_tree(*placing.node)) {
      held_.push_back({entry, attributes, stored, input == nullptr ? "" : input->read(entry.size)});
    } else if (const DraftedFile* piece = confirmed_piece(index)) {
      add_piece(entry, attributes, *piece, stored);
    } else if (input != nullptr && whole_.plan_.changes.contains(stored) && !copied_.contains(stored)) {
      thin(entry, attributes, *content, stored);
    } else {
      add(entry, attributes, input, stored);
    }
  }

  // The file that the entry replaced must not come back. If a later layer hides the entry, it hides that file too.
  void drop(const Entry& entry, const Placing& placing) {
    note_change();
    const bool uncovers = placing.replaced == Placing::Replaced::other ||
                          (placing.replaced == Placing::Replaced::file && is_in_tree(*placing.node));
    if (uncovers && source().has_whiteouts) add(whiteout_for(entry), {}, nullptr, nullptr);
  }

  // Null if it must be copied.
  util::SourcePtr thinned(util::Input& input, std::uint64_t size, const Stored* stored) {
    try {
      const auto choose = [&](const std::vector<std::string>& targets) { return whole_.plan_.wanted.choose(targets); };
      if (util::SourcePtr thin = binary::thin_file(input, size, stored->record->facts->binary.gpu_code, choose))
        return thin;
      copied_[stored] = "its bundles would be no smaller";
    } catch (const util::FormatError& error) {
      copied_[stored] = error.what();
    }
    return nullptr;
  }

  void thin(const Entry& entry, const Attributes& attributes, const util::Content& content, const Stored* stored) {
    util::SourcePtr whole = content.source;
    if (!whole && entry.size <= kLargestHeld) whole = binary::keep_whole(content.input, entry.size);
    util::Input input(whole ? util::stream_of(whole) : util::next_bytes(content.input, entry.size));
    if (const util::SourcePtr thin = thinned(input, entry.size, stored))
      return add_thin(entry, attributes, thin, stored);
    is_spoilt_ = is_spoilt_ || !whole;
    if (!whole) return;
    util::Input again(util::stream_of(whole));
    add(entry, attributes, &again, stored);
  }

  // Gives the entry its new size.
  Change& note_thinning(Entry& entry, std::uint64_t size, const Stored* stored) {
    note_change();
    Change& change = whole_.plan_.changes.at(stored);
    change.bytes = std::exchange(entry.size, size) - size;
    return change;
  }

  void add_thin(Entry entry, const Attributes& attributes, const util::SourcePtr& thin, const Stored* stored) {
    Change& change = note_thinning(entry, thin->size(), stored);
    change.sums = Sums::of(thin, whole_.lists_.needs_of(stored),
                           [&](util::Input& input) { add(entry, attributes, &input, stored); });
  }

  void add_piece(Entry entry, const Attributes& attributes, const DraftedFile& piece, const Stored* stored) {
    if (piece.thinned) note_thinning(entry, piece.location.plain.size, stored).sums = piece.thinned->sums;
    if (is_spoilt_) return;
    draft_->stash().take(piece.location,
                         [&](const codec::Packed& content) { sink_->add_packed(entry, attributes, content, stored); });
  }

  Rewriter& whole_;
  std::size_t layer_;
  std::unique_ptr<Draft> draft_;  // serves the first reading only
  FileSink* sink_ = nullptr;
  bool is_spoilt_ = false;  // the rest is then read only to learn of other such files
  std::vector<HeldList> held_;
  std::map<const Stored*, std::string> copied_;  // with the reason
};

Rewriter::Rewriter(const inventory::Inventory& inventory, Plan& plan)
    : inventory_(inventory), plan_(plan), lists_(inventory, plan) {}

bool Rewriter::may_change(std::size_t layer) const {
  return std::ranges::any_of(inventory_.tree().placings(layer), [&](const Placing& placing) {
    const inventory::Node* node = placing.node;
    return node != nullptr && (plan_.drops(*node) || plan_.change_of(*node) != nullptr || corrects(node->stored));
  });
}

void Rewriter::run(std::vector<std::size_t> layers, const std::function<FileSink&(std::size_t)>& open,
                   image::Meter& meter, Drafts* drafts) {
  const std::vector<image::Layer>& sources = inventory_.artifact().layers;
  // The largest first, so that the small ones fill the gaps at the end.
  std::ranges::stable_sort(layers, std::greater(), [&](std::size_t layer) { return sources[layer].stored_bytes; });
  std::vector<std::unique_ptr<Pass>> passes(layers.size());
  util::run_in_parallel(layers.size(), kMostLayersAtOnce, cancelled_, [&](std::size_t index) {
    try {
      passes[index] = std::make_unique<Pass>(*this, layers[index],
                                             drafts == nullptr ? nullptr : drafts->take(sources[layers[index]]));
      image::Meter unwatched{0};
      for (image::Meter* each = &meter; !passes[index]->read(open(layers[index]), *each);) each = &unwatched;
    } catch (const util::Error& error) {
      throw error.within(sources[layers[index]].name);
    }
  });
  for (const std::unique_ptr<Pass>& pass : passes) pass->tell_plan_of_copies();
  for (const std::unique_ptr<Pass>& pass : passes) pass->write_lists();
}

}  // namespace gfxstack::slim
