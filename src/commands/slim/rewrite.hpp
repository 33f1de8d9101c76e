#pragma once

// Carries out a plan: reads layers, and hands on what stays.

#include <functional>
#include <mutex>

#include "commands/slim/draft/drafts.hpp"
#include "commands/slim/file_lists.hpp"

namespace gfxstack::slim {

// Takes the files of one layer.
class FileSink {
 public:
  virtual ~FileSink() = default;
  // `stored` is the same for all names of a regular file, and otherwise null.
  virtual void add(const image::Entry& entry, const image::Attributes& attributes, util::Input* content,
                   const inventory::Stored* stored) = 0;
  // A regular file of a draft. Only the sinks of an output that makes drafts get these.
  virtual void add_packed(const image::Entry& /*entry*/, const image::Attributes& /*attributes*/,
                          const codec::Packed& /*content*/, const inventory::Stored* /*stored*/) {
    throw std::logic_error("this output has no use for drafts");
  }
  // Finishes the pending chunks and frees their buffers. Call it before a long pause in writing.
  virtual void rest() {}
  virtual void finish() = 0;
};

class Rewriter {
 public:
  // The plan learns what really became of each bundle file.
  Rewriter(const inventory::Inventory& inventory, Plan& plan);

  bool may_change(std::size_t layer) const;
  // Reads those layers, several at a time, each into the sink that `open` gives for it, and finishes that. When a
  // layer has to start again, `open` is called again, and must give an empty sink. `drafts` may be null.
  void run(std::vector<std::size_t> layers, const std::function<FileSink&(std::size_t layer)>& open,
           image::Meter& meter, Drafts* drafts);
  bool has_changed(std::size_t layer) const { return changed_.contains(layer); }
  // Whether it is a list of files, and so may have another size.
  bool corrects(const inventory::Stored* file) const { return lists_.all().contains(file); }

 private:
  class Pass;

  const inventory::Inventory& inventory_;
  Plan& plan_;
  FileLists lists_;
  std::atomic<bool> cancelled_{false};
  std::mutex mutex_;
  std::set<std::size_t> changed_;
};

}  // namespace gfxstack::slim
