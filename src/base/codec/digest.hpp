#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "base/util/cursor.hpp"

struct evp_md_ctx_st;

namespace gfxstack::codec {

// Computes an OCI digest such as "sha256:9f86...".
class Digester {
 public:
  // With the algorithm of the digest `like`: sha256 or sha512, or md5 for the old formats that have it.
  explicit Digester(std::string_view like = "sha256:");

  void update(util::Bytes bytes);
  std::string finish();

 private:
  std::string algorithm_;
  std::unique_ptr<evp_md_ctx_st, void (*)(evp_md_ctx_st*)> context_;
};

std::string digest_of(util::Bytes bytes, std::string_view like = "sha256:");

// Whether it is well formed, with a known algorithm. Such a digest is safe in a path or a URL.
bool is_digest(std::string_view text);

// The bytes that the digits of a digest spell.
std::string digest_bytes(std::string_view digest);

// What follows the algorithm.
inline std::string_view digest_hex(std::string_view digest) { return digest.substr(digest.find(':') + 1); }

}  // namespace gfxstack::codec
