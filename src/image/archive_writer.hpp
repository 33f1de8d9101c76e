#pragma once

#include <exception>
#include <memory>

#include "codec/compress.hpp"
#include "image/artifact.hpp"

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
  void finish();

 private:
  void require_ok(bool ok, const std::string& path);

  Format format_;
  codec::Sink sink_;
  std::exception_ptr failure_;  // of the sink: it cannot be thrown through C
  std::unique_ptr<archive, int (*)(archive*)> archive_;
};

}  // namespace gfxstack::image
