#include "inputs/spec/address.hpp"

#include <algorithm>

#include "base/net/url.hpp"
#include "base/util/error.hpp"
#include "base/util/text.hpp"

namespace gfxstack::spec {
namespace {

constexpr std::string_view kHowToLogIn = "write https://USER:${VARIABLE}@HOST/..., or put the credentials in ~/.netrc";

std::string_view after_git(std::string_view address) { return address.substr(address.starts_with("git+") ? 4 : 0); }

bool is_server_or_empty(const std::string& origin) try {
  return origin.empty() || !net::Url::parse(origin).host.empty();
} catch (const util::FormatError&) {
  return false;
}

bool has_secret_in_query(std::string_view address) {
  if (!util::contains(address, "?")) return false;
  const std::string query = util::lower(address.substr(address.find('?')));
  return util::matches_any({"*token*=*", "*password*=*", "*secret*=*", "*sig*=*", "*key*=*", "*auth*=*"},
                           query.substr(0, query.find('#')));
}

}  // namespace

std::string origin_of(std::string_view address) {
  const std::string_view url = after_git(address);
  if (!url.starts_with("http://") && !url.starts_with("https://")) return "";
  return std::string(url.substr(0, url.find_first_of("/?#", url.find("://") + 3)));
}

bool is_plain_address(std::string_view text) {
  const std::string origin = origin_of(text);
  const auto is_odd = [](char c) { return c <= ' ' || c > '~' || util::contains("\"'`$\\<>", {&c, 1}); };
  return (origin.empty() ? after_git(text).starts_with("file:///") : !origin.ends_with('/')) &&
         !util::contains(origin, "@") && std::ranges::none_of(text, is_odd);
}

std::string without_login(std::string_view address, Logins& logins) {
  if (after_git(address).starts_with("ssh://") || address.starts_with("git@"))
    throw util::Error("a build cannot reach a repository over SSH", std::string(kHowToLogIn));
  std::string plain(address);
  const std::string origin = origin_of(address);
  if (const std::size_t at = origin.rfind('@'); at != std::string::npos) {
    const std::size_t start = origin.find("://") + 3;
    plain.erase(plain.find("://") + 3, at + 1 - start);
    logins.push_back({origin_of(plain), origin.substr(start, at - start)});
  }
  if (has_secret_in_query(plain) || util::contains(plain, "${"))
    throw util::Error("an address can hold a secret or a variable only before its @", std::string(kHowToLogIn));
  // A password with a slash in it ends the host early, and leaves its start where the port would be.
  if (!is_plain_address(plain) || !is_server_or_empty(origin_of(plain)))
    throw util::Error("this is not an http or https address", "percent-encode spaces, quotes, $, and / in a password");
  return plain;
}

std::string read_address(const Field& field, Logins& logins) {
  if (!field.is_set()) return "";
  const std::string text = field.line();
  try {
    std::string address = without_login(util::trim(text), logins);
    while (address.ends_with('/')) address.pop_back();
    return address;
  } catch (const util::Error& error) {
    field.refuse_value(std::string("is wrong: ") + error.what(), error.help());
  }
}

}  // namespace gfxstack::spec
