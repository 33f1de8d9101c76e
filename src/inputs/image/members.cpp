// The three places where a saved image's files can be: a folder, a tar file, and a tar stream that passes once.

#include <fmt/core.h>

#include "base/codec/decompress.hpp"
#include "base/util/text.hpp"
#include "inputs/image/archive_reader.hpp"
#include "inputs/image/saved_image.hpp"

namespace gfxstack::image {
namespace {

using util::FormatError;

constexpr std::size_t kMostMembers = 100'000;
constexpr std::uint64_t kMostDocumentBytes = 128 * util::kMiB;

FormatError missing(const std::string& name) { return FormatError(name + " is missing from it"); }

void require_size(const std::string& digest, std::uint64_t found, std::optional<std::uint64_t> expected) {
  if (expected && found != *expected)
    throw FormatError(fmt::format("layer {} has {} bytes, but the manifest says {}", digest, found, *expected));
}

class SeekableMembers : public Members {
 public:
  std::optional<std::string> document(const std::string& name) final {
    const util::SourcePtr source = open(name).source;
    if (!source) return std::nullopt;
    if (source->size() > kLargestDocument)
      throw FormatError(fmt::format("{} is larger than the limit of {}", name, util::human_bytes(kLargestDocument)));
    return source->head(kLargestDocument);
  }

  Layer layer(const std::string& name, const std::string& digest, DigestOf digest_of,
              std::optional<std::uint64_t> size) final {
    const Member member = open(name);
    if (!member.source) throw missing(name);
    require_size(digest, member.source->size(), size);
    Layer layer =
        blob_layer(digest, digest_of, member.source->size(), [member] { return util::producer_of(member.source); });
    layer.identity = member.identity;
    return layer;
  }

 protected:
  struct Member {
    util::SourcePtr source;  // null if there is none
    std::string identity;
  };

  virtual Member open(const std::string& name) = 0;
};

class FolderMembers final : public SeekableMembers {
 public:
  explicit FolderMembers(util::Path folder) : folder_(std::move(folder)) {}

 private:
  Member open(const std::string& name) override {
    std::error_code ignored;
    if (!std::filesystem::is_regular_file(folder_ / name, ignored)) return {};
    util::File file = util::File::open(folder_ / name);
    const std::string identity = file.identity();
    return {util::source_of(std::move(file)), identity};
  }

  util::Path folder_;
};

// Docker stores a repeated layer as a link to its first copy.
class Links {
 public:
  void note(const Entry& entry) {
    if (++count_ > kMostMembers) throw FormatError(fmt::format("it has more than the limit of {} files", kMostMembers));
    const std::string name = member_name(entry.path);
    if (entry.type == EntryType::hard_link) targets_[name] = member_name(entry.link);
    if (entry.type == EntryType::symlink) targets_[name] = member_name(name + "/../" + entry.link);
  }

  const std::string& follow(const std::string& name) const {
    return targets_.contains(name) ? targets_.at(name) : name;
  }

 private:
  std::map<std::string, std::string> targets_;
  std::size_t count_ = 0;
};

class TarMembers final : public SeekableMembers {
 public:
  TarMembers(const util::SourcePtr& tar, const std::string& identity) {
    util::Input input(util::stream_of(tar));
    ArchiveReader reader(input, ArchiveReader::Format::tar);
    while (const std::optional<Entry> entry = reader.next()) {
      links_.note(*entry);
      const std::optional<std::uint64_t> offset = reader.content_offset();
      if (entry->type != EntryType::file || !offset) continue;
      if (!util::fits(*offset, entry->size, tar->size())) throw FormatError("it is cut short, in " + entry->path);
      members_[member_name(entry->path)] = {util::slice(tar, *offset, entry->size, entry->path),
                                            identity.empty() ? "" : fmt::format("{}@{}", identity, *offset)};
    }
  }

 private:
  Member open(const std::string& name) override {
    const auto found = members_.find(links_.follow(name));
    return found == members_.end() ? Member() : found->second;
  }

  Links links_;
  std::map<std::string, Member> members_;
};

// Reads the current member of `outer` as a layer, and returns its digest.
std::string read_passing_layer(util::Input& member, const std::string& name, const Visitor& visit, Meter& meter) {
  const std::string named = digest_in_name(name);
  Pipeline pipeline(codec::decompress(member, codec::Compression::none), &meter,
                    named.empty() ? DigestOf::inflated : DigestOf::stored, named);
  ArchiveReader(pipeline.input(), ArchiveReader::Format::layer).visit_all(visit);
  return pipeline.finish();
}

class StreamMembers final : public Members {
 public:
  StreamMembers(Pipeline& tar, Opener reopen, LayerSink& sink, const DigestGuess& guess) : reopen_(std::move(reopen)) {
    ArchiveReader reader(tar.input(), ArchiveReader::Format::tar);
    while (const std::optional<Entry> entry = reader.next()) {
      links_.note(*entry);
      if (entry->type != EntryType::file) continue;
      util::Input input(reader.content());
      pass(member_name(entry->path), input, entry->size, sink, guess);
    }
    tar.finish();
  }

  std::optional<std::string> document(const std::string& name) override {
    const auto found = documents_.find(links_.follow(name));
    return found == documents_.end() ? std::nullopt : std::optional(found->second);
  }

  Layer layer(const std::string& name, const std::string& digest, DigestOf /*digest_of*/,
              std::optional<std::uint64_t> size) override {
    const auto found = layers_.find(links_.follow(name));
    if (found == layers_.end()) throw FormatError(name + " is missing from it, or is no tar archive");
    require_size(digest, found->second.stored_bytes, size);
    try {
      require_digest(found->second.digest, digest);
    } catch (const util::Error& error) {
      throw error.within("layer " + digest);
    }
    return found->second;
  }

 private:
  void pass(const std::string& name, util::Input& input, std::uint64_t size, LayerSink& sink,
            const DigestGuess& guess) {
    const util::Bytes head = input.peek(kTarBlock);
    const bool empty_tar = head.find_first_not_of('\0') == util::Bytes::npos;
    const bool is_plain = codec::sniff_compression(head) == codec::Compression::none;
    if (!starts_tar(head) && !empty_tar && is_plain) {
      if (size > kLargestDocument) return;
      document_bytes_ += size;
      if (document_bytes_ > kMostDocumentBytes) throw FormatError("its manifests are larger than the limit");
      documents_[name] = input.read(size);
      return;
    }
    require_few_layers(layers_.size() + 1);
    Layer& layer = layers_[name] = {.name = "layer " + name, .stored_bytes = size, .has_whiteouts = true};
    layer.repeatable = static_cast<bool>(reopen_);
    std::string named = digest_in_name(name);
    if (named.empty() && guess && is_plain) named = guess(name);
    if (!named.empty() && sink.knows(named)) {
      codec::Digester digester(named);
      for (util::Bytes chunk; !(chunk = input.take()).empty();) digester.update(chunk);
      layer.digest = digester.finish();
    } else {
      layer.read = [&](const Visitor& visit, Meter& meter) {
        layer.digest = read_passing_layer(input, name, visit, meter);
      };
      sink.take(layer);
    }
    layer.read = [name, reopen = reopen_](const Visitor& visit, Meter& meter) {
      read_again(reopen, name, visit, meter);
    };
  }

  static void read_again(const Opener& reopen, const std::string& name, const Visitor& visit, Meter& meter) {
    if (!reopen) throw util::Error("a pipe cannot be read again");
    Pipeline tar(reopen(), nullptr);
    ArchiveReader reader(tar.input(), ArchiveReader::Format::tar);
    while (const std::optional<Entry> entry = reader.next()) {
      if (member_name(entry->path) != name) continue;
      util::Input input(reader.content());
      read_passing_layer(input, name, visit, meter);
      return;
    }
    throw missing(name);
  }

  Opener reopen_;
  Links links_;
  std::map<std::string, std::string> documents_;
  std::uint64_t document_bytes_ = 0;
  std::map<std::string, Layer> layers_;
};

}  // namespace

std::unique_ptr<Members> members_of_folder(const util::Path& folder) { return std::make_unique<FolderMembers>(folder); }

std::unique_ptr<Members> members_of_tar(const util::SourcePtr& tar, const std::string& identity) {
  return std::make_unique<TarMembers>(tar, identity);
}

std::unique_ptr<Members> members_of_stream(Pipeline& tar, const Opener& reopen, LayerSink& sink,
                                           const DigestGuess& guess) {
  return std::make_unique<StreamMembers>(tar, reopen, sink, guess);
}

}  // namespace gfxstack::image
