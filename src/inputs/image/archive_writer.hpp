#pragma once

#include <exception>
#include <memory>

#include "base/codec/compress.hpp"
#include "inputs/image/artifact.hpp"

struct archive;

namespace gfxstack::image {

// A tar stream (pax, as Go writes it) or a zip file, through libarchive.
class ArchiveWriter {
 public:
  enum class Format { tar, zip };

  ArchiveWriter(Format format, codec::Sink sink);
  ~ArchiveWriter();
  ArchiveWriter(const ArchiveWriter&) = delete;
  ArchiveWriter& operator=(const ArchiveWriter&) = delete;

  // A regular file takes `entry.size` bytes of `content`, which may be null if that is 0.
  void add(const Entry& entry, const Attributes& attributes, util::Input* content = nullptr);
  // For tar: `write_content` puts the file's bytes into the stream, between its header and its padding.
  void add_around(const Entry& entry, const Attributes& attributes, const std::function<void()>& write_content);
  void finish();

 private:
  void write_header(const Entry& entry, const Attributes& attributes);
  void require_ok(bool ok, const std::string& path);

  Format format_;
  codec::Sink sink_;
  std::uint64_t muted_ = 0;     // how many of the next bytes are in the stream already
  std::exception_ptr failure_;  // of the sink: it cannot be thrown through C
  std::unique_ptr<archive, int (*)(archive*)> archive_;
};

}  // namespace gfxstack::image
