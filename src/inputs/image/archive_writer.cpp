#include "inputs/image/archive_writer.hpp"

#include <archive.h>
#include <archive_entry.h>

#include <algorithm>

#include "inputs/image/utf8_locale.hpp"

namespace gfxstack::image {
namespace {

unsigned file_type(const Entry& entry, const Attributes& attributes) {
  if (entry.type == EntryType::special) return attributes.special_type;
  if (entry.type == EntryType::folder) return S_IFDIR;
  return entry.type == EntryType::symlink ? S_IFLNK : S_IFREG;
}

void describe(archive_entry* member, const Entry& entry, const Attributes& attributes) {
  archive_entry_set_pathname(member, entry.path.c_str());
  archive_entry_set_filetype(member, file_type(entry, attributes));
  archive_entry_set_perm(member, entry.mode);
  archive_entry_set_uid(member, entry.owner);
  archive_entry_set_gid(member, entry.group);
  archive_entry_set_uname(member, attributes.owner_name.c_str());
  archive_entry_set_gname(member, attributes.group_name.c_str());
  archive_entry_set_mtime(member, attributes.seconds, attributes.nanoseconds);
  archive_entry_set_size(member, entry.type == EntryType::file ? static_cast<la_int64_t>(entry.size) : 0);
  if (entry.type == EntryType::symlink) archive_entry_set_symlink(member, entry.link.c_str());
  if (entry.type == EntryType::hard_link) archive_entry_set_hardlink(member, entry.link.c_str());
  if (entry.type == EntryType::special) archive_entry_set_rdev(member, attributes.device);
  for (const auto& [name, value] : attributes.extended)
    archive_entry_xattr_add_entry(member, name.c_str(), value.data(), value.size());
}

}  // namespace

ArchiveWriter::ArchiveWriter(Format format, codec::Sink sink)
    : format_(format), sink_(std::move(sink)), archive_(archive_write_new(), archive_write_free) {
  const auto write = [](archive*, void* self, const void* bytes, std::size_t size) -> la_ssize_t {
    ArchiveWriter& writer = *static_cast<ArchiveWriter*>(self);
    try {
      const std::size_t muted = std::min<std::uint64_t>(writer.muted_, size);
      writer.muted_ -= muted;
      if (writer.sink_ && muted < size) writer.sink_(util::Bytes(static_cast<const char*>(bytes), size).substr(muted));
      return static_cast<la_ssize_t>(size);
    } catch (...) {
      writer.failure_ = std::current_exception();
      return -1;
    }
  };
  (format == Format::tar ? archive_write_set_format_pax : archive_write_set_format_zip)(archive_.get());
  archive_write_set_options(archive_.get(), format == Format::tar ? "xattrheader=SCHILY" : "compression=deflate");
  archive_write_set_bytes_per_block(archive_.get(), 0);
  require_ok(archive_write_open(archive_.get(), this, nullptr, write, nullptr) == ARCHIVE_OK, "an archive");
}

// Freeing an unfinished archive ends it properly, into a sink that may be gone.
ArchiveWriter::~ArchiveWriter() { sink_ = nullptr; }

void ArchiveWriter::require_ok(bool ok, const std::string& path) {
  if (failure_) std::rethrow_exception(failure_);
  const char* reason = archive_error_string(archive_.get());
  if (!ok) throw util::Error("cannot write " + path + ": " + (reason == nullptr ? "libarchive failed" : reason));
}

void ArchiveWriter::write_header(const Entry& entry, const Attributes& attributes) {
  const auto locale = format_ == Format::zip ? std::make_optional<Utf8Locale>() : std::nullopt;
  const std::unique_ptr<archive_entry, void (*)(archive_entry*)> member(archive_entry_new(), archive_entry_free);
  describe(member.get(), entry, attributes);
  // The warnings are about names that are not in the locale's encoding, and those are written as they are.
  require_ok(archive_write_header(archive_.get(), member.get()) >= ARCHIVE_WARN, entry.path);
}

void ArchiveWriter::add(const Entry& entry, const Attributes& attributes, util::Input* content) {
  write_header(entry, attributes);
  for (std::uint64_t left = entry.type == EntryType::file ? entry.size : 0; left > 0;) {
    const util::Bytes chunk = content == nullptr ? "" : content->take(left);
    if (chunk.empty()) throw util::Error(entry.path + " ended early");
    require_ok(archive_write_data(archive_.get(), chunk.data(), chunk.size()) == std::ssize(chunk), entry.path);
    left -= chunk.size();
  }
  require_ok(archive_write_finish_entry(archive_.get()) == ARCHIVE_OK, entry.path);
}

void ArchiveWriter::add_around(const Entry& entry, const Attributes& attributes,
                               const std::function<void()>& write_content) {
  write_header(entry, attributes);
  write_content();
  // libarchive fills a member that it was not given with zeros.
  muted_ = entry.size;
  require_ok(archive_write_finish_entry(archive_.get()) == ARCHIVE_OK, entry.path);
}

void ArchiveWriter::finish() { require_ok(archive_write_close(archive_.get()) == ARCHIVE_OK, "an archive"); }

}  // namespace gfxstack::image
