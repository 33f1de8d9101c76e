#include "slim/rewrite.hpp"

#include <sys/stat.h>

#include <algorithm>

#include "binary/excerpt.hpp"
#include "binary/thin_file.hpp"
#include "codec/digest.hpp"
#include "util/parallel.hpp"
#include "util/text.hpp"

namespace gfxstack::slim {
namespace {

using image::Attributes;
using image::Entry;
using image::EntryType;
using inventory::Placing;
using inventory::Stored;

// Each may hold one library in a scratch file.
constexpr std::size_t kMostLayersAtOnce = 4;

Entry whiteout_for(const Entry& entry) {
  const std::string_view name = util::base_name(entry.path);
  return {.path = entry.path.substr(0, entry.path.size() - name.size()).append(".wh.").append(name)};
}

}  // namespace

// One layer on its way.
class Rewriter::Pass {
 public:
  Pass(Rewriter& whole, std::size_t layer, FileSink& sink) : whole_(whole), layer_(layer), sink_(sink) {}

  void read(image::Meter& meter) {
    const inventory::LayerFacts& records = *whole_.inventory_.layers()[layer_];
    std::size_t next = 0;
    const auto require_same = [](bool is_same) {
      if (!is_same) throw util::Error("it changed while it was being read");
    };
    source().read(
        [&](const Entry& entry, const util::Content* content) {
          if (whole_.cancelled_) throw util::Error("cancelled");
          if (!entry.problem.empty()) throw util::Error(entry.path + " cannot be copied: " + entry.problem);
          require_same(next < records.size() && records[next].entry.path == entry.path &&
                       records[next].entry.size == entry.size);
          visit(entry, content, whole_.inventory_.tree().placings(layer_)[next++]);
        },
        meter);
    require_same(next == records.size());
    if (held_.empty()) return sink_.finish();
    sink_.rest();
  }

  // A list may name files of any layer, so it is written last of all.
  void write_lists() {
    if (held_.empty()) return;
    for (auto& [entry, attributes, stored, text] : held_) {
      const std::string corrected = whole_.lists_.corrected(*stored, text);
      if (corrected != text) note_change();
      entry.size = corrected.size();
      util::Input input(corrected);
      sink_.add(entry, attributes, &input, stored);
    }
    sink_.finish();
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

  void visit(const Entry& entry, const util::Content* content, const Placing& placing) {
    const Attributes attributes = entry.attributes == nullptr ? Attributes() : (*entry.attributes)();
    const Stored* stored = placing.node == nullptr ? nullptr : placing.node->stored;
    util::Input* input = content == nullptr ? nullptr : &content->input;
    if (entry.type == EntryType::special && attributes.special_type == S_IFSOCK) return;  // tar has no such thing
    if (placing.node != nullptr && whole_.plan_.drops(*placing.node)) return drop(entry, placing);
    if (whole_.corrects(stored) && is_in_tree(*placing.node)) {
      held_.push_back({entry, attributes, stored, input == nullptr ? "" : input->read(entry.size)});
    } else if (input != nullptr && whole_.plan_.changes.contains(stored)) {
      thin(entry, attributes, *input, stored);
    } else {
      sink_.add(entry, attributes, input, stored);
    }
  }

  // What the entry had replaced must not come back. Under a hidden file, whatever hides that hides a lower file too.
  void drop(const Entry& entry, const Placing& placing) {
    note_change();
    const bool uncovers = placing.replaced == Placing::Replaced::other ||
                          (placing.replaced == Placing::Replaced::file && is_in_tree(*placing.node));
    if (uncovers && source().has_whiteouts) sink_.add(whiteout_for(entry), {}, nullptr, nullptr);
  }

  util::SourcePtr thinned(const util::SourcePtr& whole, const Stored* stored) {
    std::string reason = "its bundles would be no smaller";
    try {
      const auto choose = [&](const std::vector<std::string>& targets) { return whole_.plan_.wanted.choose(targets); };
      if (util::SourcePtr thin = binary::thin_file(whole, choose)) return thin;
    } catch (const util::FormatError& error) {
      reason = error.what();
    }
    const std::scoped_lock lock(whole_.mutex_);
    whole_.plan_.unchanged.push_back({whole_.plan_.changes.at(stored).path, reason});
    whole_.not_thinned_.push_back(stored);
    return whole;
  }

  void thin(Entry entry, const Attributes& attributes, util::Input& content, const Stored* stored) {
    const util::SourcePtr whole = binary::keep_whole(content, entry.size);
    const util::SourcePtr thin = thinned(whole, stored);
    if (thin != whole) note_change();
    entry.size = thin->size();
    codec::Digester sha256;
    codec::Digester md5("md5:");
    util::Input bytes(util::stream_of(thin));
    util::Input summed(util::stream_of([&] {
      const util::Bytes chunk = bytes.take();
      if (whole_.lists_.need_sha256()) sha256.update(chunk);
      if (whole_.lists_.need_md5()) md5.update(chunk);
      return chunk;
    }));
    sink_.add(entry, attributes, &summed, stored);
    Change& change = whole_.plan_.changes.at(stored);
    change.bytes = whole->size() - thin->size();
    change.sha256 = sha256.finish();
    change.md5 = md5.finish();
  }

  Rewriter& whole_;
  std::size_t layer_;
  FileSink& sink_;
  std::vector<HeldList> held_;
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
                   image::Meter& meter) {
  const std::vector<image::Layer>& sources = inventory_.artifact().layers;
  // The largest first, so that the small ones fill the gaps at the end.
  std::ranges::stable_sort(layers, std::greater(), [&](std::size_t layer) { return sources[layer].stored_bytes; });
  std::vector<std::unique_ptr<Pass>> passes(layers.size());
  util::run_in_parallel(layers.size(), kMostLayersAtOnce, cancelled_, [&](std::size_t index) {
    try {
      passes[index] = std::make_unique<Pass>(*this, layers[index], open(layers[index]));
      passes[index]->read(meter);
    } catch (const util::Error& error) {
      throw error.within(sources[layers[index]].name);
    }
  });
  for (const Stored* file : not_thinned_) plan_.changes.erase(file);
  for (const std::unique_ptr<Pass>& pass : passes) pass->write_lists();
}

}  // namespace gfxstack::slim
