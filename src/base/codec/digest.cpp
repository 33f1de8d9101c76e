#include "base/codec/digest.hpp"

#include <openssl/evp.h>

#include <array>

#include "base/util/text.hpp"

namespace gfxstack::codec {

Digester::Digester(std::string_view like)
    : algorithm_(like.starts_with("sha512:") ? "sha512"
                 : like.starts_with("md5:")  ? "md5"
                                             : "sha256"),
      context_(EVP_MD_CTX_new(), EVP_MD_CTX_free) {
  const EVP_MD* method = algorithm_ == "sha512" ? EVP_sha512() : algorithm_ == "md5" ? EVP_md5() : EVP_sha256();
  if (!context_ || EVP_DigestInit_ex(context_.get(), method, nullptr) != 1)
    throw util::Error("OpenSSL cannot compute " + algorithm_);
}

void Digester::update(util::Bytes bytes) { EVP_DigestUpdate(context_.get(), bytes.data(), bytes.size()); }

std::string Digester::finish() {
  std::array<unsigned char, EVP_MAX_MD_SIZE> sum{};
  unsigned size = 0;
  EVP_DigestFinal_ex(context_.get(), sum.data(), &size);
  return algorithm_ + ":" + util::hex({reinterpret_cast<const char*>(sum.data()), size});
}

std::string digest_of(util::Bytes bytes, std::string_view like) {
  Digester digester(like);
  digester.update(bytes);
  return digester.finish();
}

std::string digest_bytes(std::string_view digest) {
  std::string bytes;
  for (std::string_view digits = digest_hex(digest); digits.size() >= 2; digits.remove_prefix(2))
    bytes += static_cast<char>(std::stoi(std::string(digits.substr(0, 2)), nullptr, 16));
  return bytes;
}

bool is_digest(std::string_view text) {
  const std::string_view hex = digest_hex(text);
  return ((text.starts_with("sha256:") && hex.size() == 64) || (text.starts_with("sha512:") && hex.size() == 128)) &&
         hex.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

}  // namespace gfxstack::codec
