#include "base/net/url.hpp"

#include <arpa/inet.h>
#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "base/util/error.hpp"
#include "base/util/text.hpp"

namespace gfxstack::net {
namespace {

constexpr std::size_t kNowhere = std::string_view::npos;

bool is_host(std::string_view host) {
  if (host.starts_with('[') && host.ends_with(']'))
    return host.size() > 2 && host.find_first_not_of("0123456789abcdef:.", 1) == host.size() - 1;
  return !host.empty() && host.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789.-_") == kNowhere;
}

}  // namespace

Url Url::parse(std::string_view text) {
  // The query is left out of messages, since it may hold a signature.
  const auto invalid = [shown = text.substr(0, text.find('?'))] {
    return util::FormatError(fmt::format("'{}' is not an http or https address", util::one_line(shown, 200)));
  };
  const std::size_t scheme_end = text.find("://");
  const std::string scheme = util::lower(text.substr(0, scheme_end));
  if (scheme_end == kNowhere || (scheme != "http" && scheme != "https")) throw invalid();
  if (std::ranges::any_of(text, [](unsigned char c) { return c <= ' ' || c == 0x7F; })) throw invalid();
  text = text.substr(0, text.find('#')).substr(scheme_end + 3);

  std::string_view authority = text.substr(0, text.find_first_of("/?"));
  Url url{.secure = scheme == "https", .path = std::string(text.substr(authority.size()))};
  if (!url.path.starts_with('/')) url.path.insert(0, "/");
  if (const std::size_t colon = authority.rfind(':'); colon != kNowhere && !authority.ends_with(']')) {
    const auto port = util::parse_unsigned(authority.substr(colon + 1));
    if (!port || *port == 0 || *port > 65535) throw invalid();
    if (*port != (url.secure ? 443U : 80U)) url.port = std::to_string(*port);
    authority = authority.substr(0, colon);
  }
  url.host = util::lower(authority);
  if (!is_host(url.host)) throw invalid();
  return url;
}

std::string Url::origin() const { return (secure ? "https://" : "http://") + host + (port.empty() ? "" : ":" + port); }

bool Url::is_loopback() const {
  in_addr address{};
  if (inet_pton(AF_INET, host.c_str(), &address) == 1) return host.starts_with("127.");
  return host == "localhost" || host == "[::1]";
}

std::string percent_encode(std::string_view text) {
  std::string encoded;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    const bool plain = (byte < 0x80 && std::isalnum(byte) != 0) || std::string_view("-._~").find(c) != kNowhere;
    encoded += plain ? std::string(1, c) : fmt::format("%{:02X}", byte);
  }
  return encoded;
}

std::string percent_decode(std::string_view text) {
  std::string decoded;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const std::string_view digits = text.substr(i + 1, 2);
    unsigned byte = 0;
    const bool is_code =
        text[i] == '%' && std::from_chars(digits.begin(), digits.end(), byte, 16).ptr - digits.begin() == 2;
    decoded += is_code ? static_cast<char>(byte) : text[i];
    if (is_code) i += 2;
  }
  return decoded;
}

}  // namespace gfxstack::net
