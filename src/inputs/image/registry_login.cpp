#include "inputs/image/registry_login.hpp"

#include <algorithm>

#include "base/codec/base64.hpp"
#include "base/util/text.hpp"
#include "base/util/value.hpp"

namespace gfxstack::image {
namespace {

std::string basic(const Credentials& login) { return "Basic " + codec::to_base64(login.user + ":" + login.password); }

std::string token_in(const std::string& document) try {
  const util::Value answer = util::parse_json(document);
  return answer[answer["token"].string().empty() ? "access_token" : "token"].string();
} catch (const util::FormatError&) {
  return "";
}

}  // namespace

std::string RegistryLogin::authorization() {
  const std::scoped_lock lock(mutex_);
  return authorization_;
}

bool RegistryLogin::renew(const std::string& refused, const std::string& challenges) {
  const std::scoped_lock lock(mutex_);
  if (authorization_ != refused) return true;  // another layer's thread was first
  if (!search_) search_ = find_credentials(reference_);
  const std::vector<net::Challenge> offered = net::parse_challenges(challenges);
  if (const auto bearer = std::ranges::find(offered, "bearer", &net::Challenge::scheme); bearer != offered.end()) {
    authorization_ = "Bearer " + fetch_token(*bearer);
  } else if (search_->found && std::ranges::count(offered, "basic", &net::Challenge::scheme) > 0) {
    authorization_ = basic(*search_->found);
  }
  return authorization_ != refused;
}

std::string RegistryLogin::fetch_token(const net::Challenge& challenge) {
  if (challenge.parameter("realm").empty()) throw util::Error("the registry wants a token, but does not say whose");
  net::Request request{.url = net::Url::parse(challenge.parameter("realm"))};
  const std::string service = request.url.origin();
  if (secure_ && !request.url.secure)
    throw util::Error("the registry's token service " + service + " is not encrypted");

  // Not the challenge's scope: a registry must not obtain, through us, a token for more than this.
  std::string query = "scope=" + net::percent_encode("repository:" + reference_.repository +
                                                     (access_ == Access::push ? ":pull,push" : ":pull"));
  if (const std::string name = challenge.parameter("service"); !name.empty())
    query += "&service=" + net::percent_encode(name);
  const std::optional<Credentials>& login = search_->found;
  if (login && !login->identity_token.empty()) {
    request.form = query + "&client_id=gfxstack&grant_type=refresh_token&refresh_token=" +
                   net::percent_encode(login->identity_token);
  } else {
    if (login) query += "&account=" + net::percent_encode(login->user);
    if (login) request.authorization = basic(*login);
    request.url.path += (util::contains(request.url.path, "?") ? "&" : "?") + query;
  }
  std::string token = token_in(net::Download(client_, std::move(request)).read_all(util::kMiB));
  if (token.empty()) throw util::Error("the registry's token service " + service + " gave no token");
  return token;
}

std::string RegistryLogin::advice() {
  const std::scoped_lock lock(mutex_);
  const CredentialSearch search = search_.value_or(CredentialSearch());
  std::vector<std::string> lines = search.faults;
  lines.push_back(search.found ? "check the name, and the login from " + search.found->found_in
                               : "check the name; for a private image, run `docker login " + reference_.registry +
                                     "` or `podman login " + reference_.registry + "`");
  return util::join(lines, "\n");
}

}  // namespace gfxstack::image
