#pragma once

#include <cstdint>
#include <exception>
#include <memory>
#include <optional>

#include "inputs/image/artifact.hpp"

struct archive;

namespace gfxstack::image {

// The members of an uncompressed tar or cpio stream or of a zip file, through libarchive.
class ArchiveReader {
 public:
  // A layer is a tar stream that may end right after its last file's content. `umoci insert` writes such layers, and
  // engines load them.
  enum class Format { tar, layer, cpio };

  ArchiveReader(util::Input& input, Format format);
  explicit ArchiveReader(util::SourcePtr zip);
  ~ArchiveReader();
  ArchiveReader(const ArchiveReader&) = delete;
  ArchiveReader& operator=(const ArchiveReader&) = delete;

  // Damage is a FormatError here, and a plain Error while content is read.
  std::optional<Entry> next();
  // The content of the last entry. The stream must be gone before the next entry is asked for.
  std::unique_ptr<util::Stream> content();
  // Where that content starts in a tar stream, unless it is stored with holes.
  std::optional<std::uint64_t> content_offset() const;
  // A tar stream that is cut between two members looks whole, except that it lacks this.
  bool saw_end_marker() const { return saw_end_marker_; }

  // `whole`, if not null, is the tar stream at random, and makes each member so too.
  void visit_all(const Visitor& visit, const util::SourcePtr& whole = nullptr);

 private:
  class Member;

  void open();
  util::Bytes next_input();
  void require_ok(int status);
  util::Bytes next_block(std::uint64_t& offset);

  std::unique_ptr<archive, int (*)(archive*)> archive_;
  util::SourcePtr zip_;
  std::optional<util::Input> zip_input_;
  std::uint64_t zip_base_ = 0;
  util::Input* input_;
  std::exception_ptr failure_;  // of the input: it cannot be thrown through C
  AttributeReader attributes_;
  std::uint64_t size_ = 0;
  bool is_layer_ = false;
  std::optional<std::uint64_t> content_end_;  // of a layer's current file
  bool has_holes_ = false;
  bool saw_end_marker_ = false;
};

// A tar stream that no digest covers, and that must therefore show its end marker.
void visit_tarball(util::Input& input, const Visitor& visit, const util::SourcePtr& whole = nullptr);

bool starts_tar(util::Bytes head);
inline constexpr std::size_t kTarBlock = 512;

}  // namespace gfxstack::image
