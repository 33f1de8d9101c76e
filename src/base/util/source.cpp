#include "base/util/source.hpp"

#include <algorithm>

#include "base/util/file.hpp"

namespace gfxstack::util {
namespace {

void require_within(const Source& source, std::uint64_t offset, std::uint64_t count, std::string_view what) {
  if (!fits(offset, count, source.size()))
    throw FormatError(std::string(what) + " lies beyond the end of the file, which may be cut short");
}

class MemorySource final : public Source {
 public:
  explicit MemorySource(Bytes bytes) : bytes_(bytes) {}
  std::uint64_t size() const override { return bytes_.size(); }
  std::size_t read_some(std::uint64_t offset, std::span<char> buffer) const override {
    return bytes_.copy(buffer.data(), buffer.size(), offset);
  }

 private:
  Bytes bytes_;
};

class FileSource final : public Source {
 public:
  explicit FileSource(File file) : file_(std::move(file)), size_(file_.size()) {}
  std::uint64_t size() const override { return size_; }
  std::size_t read_some(std::uint64_t offset, std::span<char> buffer) const override {
    const std::size_t count = file_.read_at(offset, buffer);
    if (count == 0) throw Error(file_.name() + " shrank while it was being read");
    return count;
  }

 private:
  File file_;
  std::uint64_t size_;
};

class Slice final : public Source {
 public:
  Slice(SourcePtr whole, std::uint64_t offset, std::uint64_t size)
      : whole_(std::move(whole)), offset_(offset), size_(size) {}
  std::uint64_t size() const override { return size_; }
  std::size_t read_some(std::uint64_t offset, std::span<char> buffer) const override {
    return whole_->read_some(offset_ + offset, buffer);
  }

 private:
  SourcePtr whole_;
  std::uint64_t offset_;
  std::uint64_t size_;
};

class SourceProducer final : public Producer {
 public:
  SourceProducer(SourcePtr source, std::uint64_t offset)
      : source_(std::move(source)), offset_(std::min(offset, source_->size())) {}

  std::size_t fill(std::span<char> buffer) override {
    buffer = buffer.first(std::min(buffer.size(), source_->size() - offset_));
    const std::size_t count = buffer.empty() ? 0 : source_->read_some(offset_, buffer);
    offset_ += count;
    return count;
  }

  std::uint64_t jump(std::uint64_t count) override {
    count = std::min(count, source_->size() - offset_);
    offset_ += count;
    return count;
  }

 private:
  SourcePtr source_;
  std::uint64_t offset_;
};

}  // namespace

std::string Source::read(std::uint64_t offset, std::uint64_t count, std::string_view what) const {
  require_within(*this, offset, count, what);
  std::string bytes(count, '\0');
  for (std::size_t done = 0; done < count;) done += read_some(offset + done, std::span(bytes).subspan(done));
  return bytes;
}

std::string Source::head(std::uint64_t count) const { return read(0, std::min(count, size()), "the start"); }

SourcePtr source_of(Bytes bytes) { return std::make_shared<MemorySource>(bytes); }
SourcePtr source_of(File file) { return std::make_shared<FileSource>(std::move(file)); }

SourcePtr slice(SourcePtr whole, std::uint64_t offset, std::uint64_t count, std::string_view what) {
  require_within(*whole, offset, count, what);
  return std::make_shared<Slice>(std::move(whole), offset, count);
}

std::unique_ptr<Producer> producer_of(SourcePtr source, std::uint64_t offset) {
  return std::make_unique<SourceProducer>(std::move(source), offset);
}

std::unique_ptr<Stream> stream_of(SourcePtr source, std::uint64_t offset) {
  return buffered(producer_of(std::move(source), offset));
}

}  // namespace gfxstack::util
