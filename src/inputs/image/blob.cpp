#include "inputs/image/blob.hpp"

#include "inputs/image/archive_reader.hpp"
#include "inputs/image/pipeline.hpp"

namespace gfxstack::image {
namespace {

// The digest is tested before the last bytes are handed over, since a reader that knows the size asks for no more.
Opener verified(const Opener& open, const std::string& digest, std::uint64_t size) {
  return [=] {
    return util::producer_of([digest, left = size, stored = std::shared_ptr(open()),
                              digester = std::make_shared<codec::Digester>(digest)](std::span<char> buffer) mutable {
      if (left == 0) return std::size_t{0};
      const std::size_t count = stored->fill(buffer.first(std::min(buffer.size(), left)));
      digester->update({buffer.data(), count});
      left -= count;
      if (left == 0 || count == 0) require_digest(digester->finish(), digest);
      return count;
    });
  };
}

}  // namespace

Blob blob_of(const std::string& document) {
  const auto open = [document] {
    return util::producer_of([document, at = std::size_t{0}](std::span<char> buffer) mutable {
      const std::size_t count = document.copy(buffer.data(), buffer.size(), at);
      at += count;
      return count;
    });
  };
  return {.digest = codec::digest_of(document), .size = document.size(), .open = open};
}

Blob blob_of(const Layer& layer, const std::string& inflated_digest) {
  util::Input input(util::buffered(layer.stored()));
  Blob blob{.digest = layer.digest,
            .size = layer.stored_bytes,
            .compression = codec::sniff_compression(input.peek(8)),
            .inflated_digest = inflated_digest};
  // A Docker archive names a layer by its inflated bytes, even if it stores it compressed.
  if (blob.compression != codec::Compression::none && blob.digest == inflated_digest) {
    codec::Digester digester;
    for (util::Bytes chunk; !(chunk = input.take()).empty();) digester.update(chunk);
    blob.digest = digester.finish();
  }
  blob.open = verified(layer.stored, blob.digest, blob.size);
  return blob;
}

BlobWriter::BlobWriter(util::Path file, codec::Compression compression)
    : blob_{.compression = compression, .staged = std::move(file)},
      file_(util::File::create(blob_.staged)),
      encoder_(compression, [this](util::Bytes bytes) {
        stored_.update(bytes);
        file_.write(bytes);
        blob_.size += bytes.size();
      }) {}

void BlobWriter::write(util::Bytes tar) {
  inflated_size_ += tar.size();
  encoder_.write(tar);
}

void BlobWriter::splice(const codec::Packed& tar) {
  inflated_size_ += tar.plain.size;
  encoder_.splice(tar);
}

Blob BlobWriter::finish() {
  encoder_.finish();
  file_ = {};
  blob_.digest = stored_.finish();
  blob_.open = [path = blob_.staged] { return util::producer_of(util::source_of(util::File::open(path))); };
  return blob_;
}

Layer layer_of(Blob& blob) {
  Layer layer = blob_layer(blob.digest, DigestOf::stored, blob.size, blob.open);
  layer.read = [&blob](const Visitor& visit, Meter& meter) {
    Pipeline pipeline(blob.open(), &meter, DigestOf::inflated);
    ArchiveReader(pipeline.input(), ArchiveReader::Format::layer).visit_all(visit);
    blob.inflated_digest = pipeline.finish();
  };
  return layer;
}

void learn_inflated_digest(Blob& blob) {
  if (blob.inflated_digest.empty()) blob.inflated_digest = Pipeline(blob.open(), nullptr, DigestOf::inflated).finish();
}

}  // namespace gfxstack::image
