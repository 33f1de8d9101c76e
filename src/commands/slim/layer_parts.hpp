#pragma once

#include <deque>
#include <set>
#include <unordered_map>

#include "commands/slim/rewrite.hpp"
#include "inputs/image/archive_writer.hpp"
#include "inputs/image/blob.hpp"

namespace gfxstack::slim {

// A new layer, which becomes several if it grows too large. They all stay open to the end, since a whiteout must go
// into the first and a hard link into its target's.
class LayerParts final : public FileSink {
 public:
  // The parts are files whose names start with `stem`.
  LayerParts(util::Path stem, codec::Compression compression, std::uint64_t largest);

  void add(const image::Entry& entry, const image::Attributes& attributes, util::Input* content,
           const inventory::Stored* stored) override;
  void add_packed(const image::Entry& entry, const image::Attributes& attributes, const codec::Packed& content,
                  const inventory::Stored* stored) override;
  void rest() override;
  void finish() override;

  const std::vector<image::Blob>& blobs() const { return blobs_; }

 private:
  struct Part {
    Part(const util::Path& file, codec::Compression compression);

    image::BlobWriter blob;
    image::ArchiveWriter tar;
    std::set<std::string> folders;
    bool has_content = false;
  };

  void start_part();
  Part& part_for(const image::Entry& entry, const inventory::Stored* stored);
  Part& prepare_for(const image::Entry& entry, const inventory::Stored* stored);
  void add_parents(const std::string& name, Part& part) const;

  util::Path stem_;
  codec::Compression compression_;
  std::uint64_t largest_;
  std::deque<Part> parts_;
  std::map<std::string, std::pair<image::Entry, image::Attributes>> folders_;
  std::unordered_map<const inventory::Stored*, Part*> homes_;  // of files that are not in the first part
  std::vector<image::Blob> blobs_;
};

}  // namespace gfxstack::slim
