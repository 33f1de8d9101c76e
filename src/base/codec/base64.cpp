#include "base/codec/base64.hpp"

#include <openssl/evp.h>

#include <algorithm>

namespace gfxstack::codec {

std::string to_base64(util::Bytes bytes) {
  std::string text((bytes.size() + 2) / 3 * 4 + 1, '\0');
  EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()), reinterpret_cast<const unsigned char*>(bytes.data()),
                  static_cast<int>(bytes.size()));
  text.pop_back();  // OpenSSL's NUL
  return text;
}

std::string from_base64(std::string_view text) {
  std::string bytes(text.size(), '\0');
  const int count = EVP_DecodeBlock(reinterpret_cast<unsigned char*>(bytes.data()),
                                    reinterpret_cast<const unsigned char*>(text.data()), static_cast<int>(text.size()));
  // OpenSSL decodes the padding too.
  const auto padding = std::ranges::count(text, '=');
  if (count < padding || padding > 2) throw util::FormatError("it is not base64");
  bytes.resize(static_cast<std::size_t>(count - padding));
  return bytes;
}

}  // namespace gfxstack::codec
