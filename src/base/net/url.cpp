#include "base/net/url.hpp"

#include <arpa/inet.h>
#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include <curl/curl.h>
#include <memory>
#include <optional>
#include "base/util/error.hpp"
#include "base/util/text.hpp"

namespace gfxstack::net {
namespace {

constexpr std::size_t kNowhere = std::string_view::npos;

// A port that is the scheme's own counts as absent.
std::optional<std::string> part_of(CURLU* url, CURLUPart which) {
  char* text = nullptr;
  if (curl_url_get(url, which, &text, CURLU_NO_DEFAULT_PORT) != CURLUE_OK) return std::nullopt;
  const std::unique_ptr<char, decltype(&curl_free)> owned(text, curl_free);
  return text;
}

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
  // libcurl would also take fewer or more slashes, and blanks in some places.
  const std::string start = util::lower(text.substr(0, std::string_view("https://x").size()));
  if (!util::matches_any({"http://[!/]*", "https://[!/]*"}, start)) throw invalid();
  if (std::ranges::any_of(text, [](unsigned char c) { return c <= ' ' || c == 0x7F; })) throw invalid();
  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> parsed(curl_url(), curl_url_cleanup);
  if (curl_url_set(parsed.get(), CURLUPART_URL, std::string(text).c_str(), CURLU_PATH_AS_IS) != CURLUE_OK)
    throw invalid();
  const auto part = [&](CURLUPart which) { return part_of(parsed.get(), which); };
  if (part(CURLUPART_USER) || part(CURLUPART_PASSWORD) || part(CURLUPART_ZONEID) || part(CURLUPART_PORT) == "0")
    throw invalid();

  Url url{.secure = part(CURLUPART_SCHEME) == "https",
          .host = util::lower(part(CURLUPART_HOST).value_or("")),
          .port = part(CURLUPART_PORT).value_or(""),
          .path = part(CURLUPART_PATH).value_or("/")};
  if (const std::optional<std::string> query = part(CURLUPART_QUERY)) url.path += "?" + *query;
  // libcurl decodes a host that is written with percent signs, or as one large number.
  if (!is_host(url.host) || !util::contains(util::lower(text), "://" + url.host)) throw invalid();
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
