#pragma once

#include <memory>
#include <optional>
#include <string>

#include "base/codec/digest.hpp"
#include "base/util/file.hpp"
#include "inputs/image/artifact.hpp"

namespace gfxstack::image {

// Which bytes a digest is of: OCI names blobs as stored, Docker archives name them as inflated.
enum class DigestOf { nothing, stored, inflated };

// Stored bytes to plain ones. Reading and hashing run in one thread and inflating in another, ahead of the caller.
class Pipeline {
 public:
  // The digest uses the algorithm of `digest_like`.
  Pipeline(std::unique_ptr<util::Producer> stored, Meter* meter, DigestOf digest_of = DigestOf::nothing,
           std::string_view digest_like = "");

  util::Input& input() { return inflated_ ? *inflated_ : *stored_; }

  // Reads to the end, which tests the compression's own checksum, and returns the digest.
  std::string finish();

 private:
  std::unique_ptr<util::Producer> watched(std::unique_ptr<util::Producer> producer, Meter* meter, bool digested);

  codec::Digester digester_;
  std::optional<util::Input> stored_;
  std::optional<util::Input> inflated_;
};

// The rest of the input, in a scratch file that has no name.
util::File spooled(util::Input& input);

void require_digest(std::string_view found, std::string_view expected);

// A tar stream, compressed or not, with a digest to verify.
Layer blob_layer(const std::string& digest, DigestOf digest_of, std::uint64_t stored_bytes, const Opener& open);

}  // namespace gfxstack::image
