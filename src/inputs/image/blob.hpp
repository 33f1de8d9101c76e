#pragma once

// The pieces of an image that is being written.

#include <memory>
#include <string>

#include "base/codec/chunks.hpp"
#include "base/codec/digest.hpp"
#include "base/util/file.hpp"
#include "inputs/image/artifact.hpp"

namespace gfxstack::image {

struct Blob {
  std::string digest;
  std::uint64_t size = 0;
  Opener open;  // reading it to its end verifies the digest
  // These two are a layer's.
  codec::Compression compression = codec::Compression::none;
  std::string inflated_digest;  // of a new blob, empty until that is read back
  util::Path staged;            // the scratch file that holds it, if one does; whoever publishes it may take that
};

Blob blob_of(const std::string& document);

// The layer's own bytes. `layer.stored` must be set.
Blob blob_of(const Layer& layer, const std::string& inflated_digest);

// Compresses a tar stream into a new file.
class BlobWriter {
 public:
  BlobWriter(util::Path file, codec::Compression compression);

  void write(util::Bytes tar);
  // Both as in codec::ChunkedEncoder.
  void cut() { encoder_.cut(); }
  void splice(const codec::Packed& tar);
  // Gives back the memory that it can, before a long wait.
  void rest() { encoder_.rest(); }
  Blob finish();

  std::uint64_t inflated_size() const { return inflated_size_; }

 private:
  Blob blob_;
  util::File file_;
  codec::Digester stored_;
  std::uint64_t inflated_size_ = 0;
  codec::ChunkedEncoder encoder_;
};

// A new blob as a layer. Reading that tests the compression's checksums, and sets the blob's `inflated_digest`.
Layer layer_of(Blob& blob);
// Sets it, unless it is known.
void learn_inflated_digest(Blob& blob);

}  // namespace gfxstack::image
