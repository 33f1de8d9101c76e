#include "inputs/image/unpacked_layer.hpp"

#include <fcntl.h>
#include <linux/openat2.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/codec/base64.hpp"
#include "inputs/image/archive_reader.hpp"
#include "inputs/image/saved_image.hpp"

namespace gfxstack::image {
namespace {

// Each costs a start of the engine. An image with more is streamed.
constexpr std::size_t kMostPrivateFiles = 32;

// Rebuilds a layer's tar stream with zeros in place of each file's content. The input has one JSON object on each line:
// type 2 holds raw bytes of the stream, and type 1 stands for the content of a file.
class TarSkeleton final : public util::Stream {
 public:
  explicit TarSkeleton(const util::Path& headers)
      : lines_(util::producer_of(util::source_of(util::File::open(headers))), nullptr) {}

  util::Bytes next() override {
    static const std::string kZeros(64 * util::kKiB, '\0');
    while (zeros_ == 0) {
      const std::string line = read_line();
      if (line.empty()) return {};
      const util::Value record = util::parse_json(line);
      if (record["type"].integer() == 1) {
        zeros_ = static_cast<std::uint64_t>(record["size"].integer());
      } else if (raw_ = codec::from_base64(record["payload"].string()); !raw_.empty()) {
        return raw_;
      }
    }
    return util::Bytes(kZeros).substr(0, jump(kZeros.size()));
  }

  std::uint64_t jump(std::uint64_t count) override {
    count = std::min(count, zeros_);
    zeros_ -= count;
    return count;
  }

 private:
  std::string read_line() {
    std::string line;
    while (!line.ends_with('\n') && !lines_.input().available().empty()) {
      const std::size_t end = lines_.input().available().find('\n');
      line += lines_.input().take(end == util::Bytes::npos ? util::Input::kAll : end + 1);
      if (line.size() > kLargestDocument) throw util::FormatError("a tar header is larger than the limit");
    }
    return line;
  }

  Pipeline lines_;
  std::string raw_;
  std::uint64_t zeros_ = 0;
};

class LayerFolder {
 public:
  LayerFolder(const engine::ImageStore& store, const util::Path& path)
      : store_(store), path_(path), folder_(::open(path.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC), path) {}

  util::SourcePtr content_of(const Entry& entry) {
    if (entry.size == 0) return util::source_of(util::Bytes());
    const std::string name = member_name(entry.path);
    std::optional<util::File> file = open_file(name);
    if (!file && errno == EACCES && ++private_files_ <= kMostPrivateFiles)
      file = store_.copy_of_private_file(path_ / name);
    if (!file || file->size() != entry.size) throw NotReadableInPlace(entry.path);
    return util::source_of(std::move(*file));
  }

 private:
  // A later entry of the same layer may have replaced the file, or a folder above it. So no link is followed, which
  // could lead to the host's files, and no device is opened.
  std::optional<util::File> open_file(const std::string& name) const {
    struct stat status{};
    if (fstatat(folder_.descriptor(), name.c_str(), &status, AT_SYMLINK_NOFOLLOW) != 0) return std::nullopt;
    if (!S_ISREG(status.st_mode)) throw NotReadableInPlace(name);
    open_how how{.flags = O_RDONLY | O_CLOEXEC, .resolve = RESOLVE_BENEATH | RESOLVE_NO_SYMLINKS};
    const auto descriptor = syscall(SYS_openat2, folder_.descriptor(), name.c_str(), &how, sizeof how);
    if (descriptor < 0) return std::nullopt;
    return util::File(static_cast<int>(descriptor), name);
  }

  const engine::ImageStore& store_;
  util::Path path_;
  util::File folder_;
  std::size_t private_files_ = 0;
};

}  // namespace

Layer unpacked_layer(const engine::ImageStore& store, const engine::UnpackedLayer& place, const std::string& digest) {
  Layer layer{.name = "layer " + digest, .digest = digest, .is_verified = false, .has_whiteouts = true};
  layer.read = [store, place](const Visitor& visit, Meter& meter) {
    LayerFolder folder(store, place.folder);
    util::Input skeleton(std::make_unique<TarSkeleton>(place.headers));
    ArchiveReader reader(skeleton, ArchiveReader::Format::layer);
    const auto next = [&] {
      try {
        return reader.next();
      } catch (const util::FormatError& error) {
        throw NotReadableInPlace(error.what());
      }
    };
    while (const std::optional<Entry> entry = next()) {
      if (entry->type != EntryType::file) {
        visit(*entry, nullptr);
        continue;
      }
      const util::SourcePtr source = folder.content_of(*entry);
      util::Input input(util::stream_of(source));
      const util::Content content{input, entry->size, source};
      visit(*entry, &content);
      meter += entry->size;
    }
  };
  return layer;
}

}  // namespace gfxstack::image
