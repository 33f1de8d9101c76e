#pragma once

#include <string>
#include <string_view>

namespace gfxstack::net {

// An http or https address, as libcurl parses it. Forms that libcurl would repair or guess at are refused.
struct Url {
  bool secure = true;
  std::string host;  // in lower case; an IPv6 address keeps its brackets
  std::string port;  // empty for the scheme's own
  std::string path;  // with the query

  // Throws FormatError, also for an address that holds a user name.
  static Url parse(std::string_view text);

  std::string origin() const;
  std::string text() const { return origin() + path; }
  bool is_loopback() const;
};

// For a query or a form.
std::string percent_encode(std::string_view text);
// A % that starts no code stays.
std::string percent_decode(std::string_view text);

}  // namespace gfxstack::net
