#include "inputs/image/archive_reader.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/core.h>

#include <numeric>
#include <utility>

#include "base/util/text.hpp"
#include "inputs/image/utf8_locale.hpp"

namespace gfxstack::image {
namespace {

using util::Bytes;
using util::FormatError;

std::string text_of(const char* text) { return text == nullptr ? "" : text; }

Entry entry_of(archive_entry* member) {
  Entry entry{.path = text_of(archive_entry_pathname(member)),
              .type = EntryType::special,
              .mode = archive_entry_perm(member),
              .owner = static_cast<std::uint32_t>(archive_entry_uid(member)),
              .group = static_cast<std::uint32_t>(archive_entry_gid(member))};
  const auto type = archive_entry_filetype(member);
  if (archive_entry_hardlink(member) != nullptr) {
    entry.type = EntryType::hard_link;
    entry.link = archive_entry_hardlink(member);
  } else if (type == AE_IFLNK) {
    entry.type = EntryType::symlink;
    entry.link = text_of(archive_entry_symlink(member));
  } else if (type == AE_IFDIR) {
    entry.type = EntryType::folder;
  } else if (type == AE_IFREG) {
    entry.type = EntryType::file;
  }
  if (entry.type == EntryType::file || entry.type == EntryType::hard_link)
    entry.size = static_cast<std::uint64_t>(archive_entry_size(member));
  if (std::max(entry.path.size(), entry.link.size()) > kLongestPath)
    throw FormatError(fmt::format("a file's name is longer than the limit of {} bytes", kLongestPath));
  if (entry.size > kLargestFile)
    throw FormatError(fmt::format("{} is larger than the limit of {}", entry.path, util::human_bytes(kLargestFile)));
  return entry;
}

Attributes attributes_of(archive_entry* member) {
  Attributes attributes{.seconds = archive_entry_mtime(member),
                        .nanoseconds = archive_entry_mtime_nsec(member),
                        .owner_name = text_of(archive_entry_uname(member)),
                        .group_name = text_of(archive_entry_gname(member)),
                        .special_type = archive_entry_filetype(member),
                        .device = archive_entry_rdev(member)};
  const char* name = nullptr;
  const void* value = nullptr;
  std::size_t size = 0;
  archive_entry_xattr_reset(member);
  while (archive_entry_xattr_next(member, &name, &value, &size) == ARCHIVE_OK)
    attributes.extended[name] = size == 0 ? "" : std::string(static_cast<const char*>(value), size);
  return attributes;
}

}  // namespace

// A member's blocks, with zeros in the holes of a sparse one.
class ArchiveReader::Member final : public util::Stream {
 public:
  explicit Member(ArchiveReader& reader) : reader_(reader) {}

  Bytes next() override {
    static const std::string kZeros(64 * util::kKiB, '\0');
    if (block_.empty() && !ended_) {
      block_ = reader_.next_block(block_offset_);
      ended_ = block_.empty();
      if (ended_) block_offset_ = reader_.has_holes_ ? reader_.size_ : position_;
    }
    const Bytes chunk =
        block_offset_ > position_ ? Bytes(kZeros).substr(0, block_offset_ - position_) : std::exchange(block_, {});
    position_ += chunk.size();
    if (position_ > reader_.size_ || (chunk.empty() && position_ != reader_.size_))
      throw util::Error("a file does not have the size that the archive gives");
    return chunk;
  }

 private:
  ArchiveReader& reader_;
  Bytes block_;
  std::uint64_t block_offset_ = 0;
  std::uint64_t position_ = 0;
  bool ended_ = false;
};

ArchiveReader::ArchiveReader(util::Input& input, Format format)
    : archive_(archive_read_new(), archive_read_free), input_(&input), is_layer_(format == Format::layer) {
  (format == Format::cpio ? archive_read_support_format_cpio : archive_read_support_format_tar)(archive_.get());
  archive_read_support_format_empty(archive_.get());
  open();
}

ArchiveReader::ArchiveReader(util::SourcePtr zip)
    : archive_(archive_read_new(), archive_read_free),
      zip_(std::move(zip)),
      zip_input_(std::in_place, util::stream_of(zip_)),
      input_(&*zip_input_) {
  archive_read_support_format_zip_seekable(archive_.get());
  archive_read_set_seek_callback(archive_.get(), [](archive*, void* self, la_int64_t offset, int whence) {
    ArchiveReader& reader = *static_cast<ArchiveReader*>(self);
    const std::uint64_t here = reader.zip_base_ + reader.input_->position();
    const std::uint64_t origin = whence == SEEK_SET ? 0 : whence == SEEK_CUR ? here : reader.zip_->size();
    reader.zip_base_ = std::min(origin + static_cast<std::uint64_t>(offset), reader.zip_->size());
    reader.zip_input_.emplace(util::stream_of(reader.zip_, reader.zip_base_));
    return static_cast<la_int64_t>(reader.zip_base_);
  });
  open();
}

ArchiveReader::~ArchiveReader() = default;

void ArchiveReader::open() {
  archive_read_set_callback_data(archive_.get(), this);
  archive_read_set_read_callback(archive_.get(), [](archive*, void* self, const void** block) -> la_ssize_t {
    ArchiveReader& reader = *static_cast<ArchiveReader*>(self);
    if (reader.failure_) return -1;
    try {
      const Bytes chunk = reader.next_input();
      *block = chunk.data();
      return static_cast<la_ssize_t>(chunk.size());
    } catch (...) {
      reader.failure_ = std::current_exception();
      return -1;
    }
  });
  archive_read_set_skip_callback(archive_.get(), [](archive*, void* self, la_int64_t count) -> la_int64_t {
    ArchiveReader& reader = *static_cast<ArchiveReader*>(self);
    try {
      return static_cast<la_int64_t>(reader.input_->skip(static_cast<std::uint64_t>(count)));
    } catch (...) {
      // libarchive would retry a negative count for ever. After 0 it reads, and that fails.
      reader.failure_ = std::current_exception();
      return 0;
    }
  });
  const int status = archive_read_open1(archive_.get());
  if (zip_ && status != ARCHIVE_OK && !failure_) throw FormatError("the zip file is cut short: it has no directory");
  require_ok(status);
}

Bytes ArchiveReader::next_input() {
  static const std::string kPadding(kTarBlock, '\0');
  const Bytes chunk = input_->take();
  if (!chunk.empty() || std::exchange(content_end_, std::nullopt) != input_->position()) return chunk;
  return Bytes(kPadding).substr(0, (kTarBlock - input_->position() % kTarBlock) % kTarBlock);
}

void ArchiveReader::require_ok(int status) {
  if (failure_) std::rethrow_exception(failure_);
  if (status == ARCHIVE_OK) return;
  const std::string reason = text_of(archive_error_string(archive_.get()));
  if (util::contains(util::lower(reason), "truncated")) throw FormatError("the archive is cut short");
  throw FormatError("the archive is damaged or cut short (" + reason + ")");
}

std::optional<Entry> ArchiveReader::next() {
  const std::optional<Utf8Locale> locale = zip_ ? std::make_optional<Utf8Locale>() : std::nullopt;
  archive_entry* member = nullptr;
  const int status = archive_read_next_header(archive_.get(), &member);
  if (status == ARCHIVE_EOF && !failure_) {
    saw_end_marker_ = archive_filter_bytes(archive_.get(), 0) > archive_read_header_position(archive_.get());
    return std::nullopt;
  }
  // The warnings here are about names that do not convert to the locale, and those are kept as they are.
  require_ok(status == ARCHIVE_WARN ? ARCHIVE_OK : status);
  Entry entry = entry_of(member);
  attributes_ = [member] { return attributes_of(member); };
  entry.attributes = &attributes_;
  size_ = entry.size;
  has_holes_ = archive_entry_sparse_count(member) > 0;
  if (const std::optional<std::uint64_t> offset = content_offset(); is_layer_ && offset) content_end_ = *offset + size_;
  return entry;
}

// What goes wrong below a file is not that file's damage, so it must not reach its parser as a FormatError.
Bytes ArchiveReader::next_block(std::uint64_t& offset) try {
  while (true) {
    const void* block = nullptr;
    std::size_t size = 0;
    la_int64_t start = 0;
    const int status = archive_read_data_block(archive_.get(), &block, &size, &start);
    if (status == ARCHIVE_EOF && !failure_) return {};
    require_ok(status);
    offset = static_cast<std::uint64_t>(start);
    if (size > 0) return {static_cast<const char*>(block), size};
  }
} catch (const FormatError& error) {
  throw util::Error(error.what());
}

std::unique_ptr<util::Stream> ArchiveReader::content() { return std::make_unique<Member>(*this); }

std::optional<std::uint64_t> ArchiveReader::content_offset() const {
  if (has_holes_) return std::nullopt;
  return static_cast<std::uint64_t>(archive_filter_bytes(archive_.get(), 0));
}

void ArchiveReader::visit_all(const Visitor& visit, const util::SourcePtr& whole) {
  std::multimap<std::string, Entry> waiting_links;  // of cpio, by the name that they lead to
  while (std::optional<Entry> entry = next()) {
    const bool is_cpio_link = entry->type == EntryType::hard_link &&
                              (archive_format(archive_.get()) & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_CPIO;
    // cpio stores the content with the last of a file's names, which makes that one the file and the first a link.
    if (is_cpio_link && entry->size > 0) {
      Entry link = *entry;
      link.path = std::exchange(entry->link, {});
      link.link = entry->path;
      link.size = 0;
      entry->type = EntryType::file;
      util::Input input(content());
      const util::Content member{input, entry->size, nullptr};
      visit(*entry, &member);
      visit(link, nullptr);
      while (const auto between = waiting_links.extract(link.path)) visit(between.mapped(), nullptr);
    } else if (entry->type == EntryType::file) {
      const std::optional<std::uint64_t> offset = whole ? content_offset() : std::nullopt;
      const util::SourcePtr source = offset ? util::slice(whole, *offset, entry->size, entry->path) : nullptr;
      util::Input input(source ? util::stream_of(source) : content());
      const util::Content member{input, entry->size, source};
      visit(*entry, &member);
      // A zip member's checksum is tested only when it has been read to its end.
      if (zip_) input.skip();
    } else {
      if (is_cpio_link) waiting_links.emplace(entry->link, *entry);
      visit(*entry, nullptr);
    }
  }
}

void visit_tarball(util::Input& input, const Visitor& visit, const util::SourcePtr& whole) {
  ArchiveReader reader(input, ArchiveReader::Format::tar);
  reader.visit_all(visit, whole);
  if (!reader.saw_end_marker()) throw FormatError("the archive is cut short");
}

bool starts_tar(Bytes head) {
  if (head.size() < kTarBlock) return head.size() > 262 && head.substr(257, 5) == "ustar";
  // The oldest format has no magic, but every format has the header's sum, in which that field counts as blanks.
  constexpr std::size_t kSumAt = 148;
  constexpr std::size_t kSumSize = 8;
  const auto sum = [](Bytes bytes) {
    return std::accumulate(bytes.begin(), bytes.end(), 0UL,
                           [](auto total, char c) { return total + static_cast<unsigned char>(c); });
  };
  const Bytes field = head.substr(kSumAt, kSumSize);
  return std::strtoul(std::string(field).c_str(), nullptr, 8) ==
         sum(head.substr(0, kTarBlock)) - sum(field) + kSumSize * ' ';
}

}  // namespace gfxstack::image
