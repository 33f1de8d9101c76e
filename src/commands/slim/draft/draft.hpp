#pragma once

// What will probably stay of a layer, kept while that is scanned, so that it need not be read again. Large files are
// thinned and compressed as they will be in the result; small ones and lists are only held.

#include <map>
#include <optional>
#include <unordered_map>

#include "base/util/file.hpp"
#include "commands/slim/draft/guess.hpp"
#include "commands/slim/draft/stash.hpp"
#include "commands/slim/sums.hpp"
#include "inputs/inventory/facts.hpp"

namespace gfxstack::slim {

// Whether a file has chunks of its own in a new layer. That does not depend on drafts, so neither does the digest.
inline bool has_own_chunks(const image::Entry& in_input) {
  return in_input.type == image::EntryType::file && in_input.size >= 64 * util::kKiB;
}

// What a thinned file rests on, which the plan has to confirm.
struct Thinned {
  std::map<std::vector<std::string>, std::vector<bool>> choices;
  binary::Extent fatbin;
  Sums sums;
};

// One large file.
struct DraftedFile {
  Stash::Location location;
  std::optional<Thinned> thinned;
};

class Draft {
 public:
  // Reads the layer for `scan`, and drafts it on the way into files whose names start with `stem`. Null if that did not
  // seem worth it, or the disk had no room.
  static std::unique_ptr<Draft> make(const image::Layer& layer, const image::Visitor& scan, image::Meter& meter,
                                     const Guess& guess, const util::Path& stem, codec::Compression compression);

  Draft(const util::Path& stem, codec::Compression compression);
  ~Draft();
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;

  // Whether replay() shows this file's content.
  static bool holds(const image::Entry& entry) { return !has_own_chunks(entry) || Guess::is_list(entry.path); }
  // As the layer's read(). `records` are those of the scan.
  void replay(const inventory::LayerFacts& records, const image::Visitor& visit) const;

  // By its place in the layer; null if there is none.
  const DraftedFile* piece(std::size_t index) const;
  Stash& stash() { return stash_; }

 private:
  class Writer;

  util::Path held_file_;
  Stash stash_;
  std::unordered_map<std::size_t, DraftedFile> pieces_;
};

}  // namespace gfxstack::slim
