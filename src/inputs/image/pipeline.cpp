#include "inputs/image/pipeline.hpp"

#include "base/codec/decompress.hpp"
#include "inputs/image/archive_reader.hpp"

namespace gfxstack::image {

Pipeline::Pipeline(std::unique_ptr<util::Producer> stored, Meter* meter, DigestOf digest_of,
                   std::string_view digest_like)
    : digester_(digest_like) {
  // What is hashed depends on the compression, so the first bytes are read before any thread starts.
  std::string head(8, '\0');
  std::size_t filled = 0;
  for (std::size_t count = 1; count > 0 && filled < head.size(); filled += count)
    count = stored->fill(std::span(head).subspan(filled));
  head.resize(filled);
  const codec::Compression compression = codec::sniff_compression(head);
  const bool plain = compression == codec::Compression::none;

  auto rejoined = util::producer_of([head, rest = std::shared_ptr(std::move(stored))](std::span<char> buffer) mutable {
    if (head.empty()) return rest->fill(buffer);
    const std::size_t count = head.copy(buffer.data(), buffer.size());
    head.erase(0, count);
    return count;
  });
  const bool digest_stored = digest_of == DigestOf::stored || (digest_of == DigestOf::inflated && plain);
  stored_.emplace(util::read_ahead(watched(std::move(rejoined), meter, digest_stored)));
  if (plain) return;
  // Inflating is the slowest stage, so its thread does nothing else.
  const std::shared_ptr inflating = util::read_ahead(codec::decompress(*stored_, compression));
  inflated_.emplace(util::stream_of([this, inflating, digest_of] {
    const util::Bytes chunk = inflating->next();
    if (digest_of == DigestOf::inflated) digester_.update(chunk);
    return chunk;
  }));
}

std::unique_ptr<util::Producer> Pipeline::watched(std::unique_ptr<util::Producer> producer, Meter* meter,
                                                  bool digested) {
  return util::producer_of(
      [this, meter, digested, inner = std::shared_ptr(std::move(producer))](std::span<char> buffer) {
        const std::size_t count = inner->fill(buffer);
        if (digested) digester_.update({buffer.data(), count});
        if (meter != nullptr) *meter += count;
        return count;
      });
}

std::string Pipeline::finish() {
  input().skip();
  return digester_.finish();
}

util::File spooled(util::Input& input) {
  util::File copy = util::File::unlinked();
  for (util::Bytes chunk; !(chunk = input.take()).empty();) copy.write(chunk);
  return copy;
}

void require_digest(std::string_view found, std::string_view expected) {
  if (found != expected)
    throw util::FormatError("its content has the digest " + std::string(found) + ", so it is damaged",
                            "fetch or save the image again");
}

Layer blob_layer(const std::string& digest, DigestOf digest_of, std::uint64_t stored_bytes, const Opener& open) {
  Layer layer{.name = "layer " + digest, .digest = digest, .stored_bytes = stored_bytes, .has_whiteouts = true};
  layer.stored = open;
  layer.read = [=](const Visitor& visit, Meter& meter) {
    Pipeline pipeline(open(), &meter, digest_of, digest);
    ArchiveReader(pipeline.input(), ArchiveReader::Format::layer).visit_all(visit);
    require_digest(pipeline.finish(), digest);
  };
  layer.verify = [=](Meter& meter) {
    if (digest_of == DigestOf::inflated) {
      require_digest(Pipeline(open(), &meter, digest_of, digest).finish(), digest);
      return;
    }
    codec::Digester digester(digest);
    util::Input input(util::buffered(open()));
    for (util::Bytes chunk; !(chunk = input.take()).empty(); meter += chunk.size()) digester.update(chunk);
    require_digest(digester.finish(), digest);
  };
  return layer;
}

}  // namespace gfxstack::image
