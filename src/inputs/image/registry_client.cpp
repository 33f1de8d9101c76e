#include "inputs/image/registry_client.hpp"

#include <fmt/core.h>

#include "base/util/text.hpp"
#include "base/util/value.hpp"

namespace gfxstack::image {
namespace {

net::Settings with_certificate_folders(net::Settings settings, const Reference& reference) {
  if (!settings.certificate_folders.empty()) return settings;
  std::vector<util::Path> parents{"/etc/containers", "/etc/docker"};
  if (const auto home = util::environment_variable("HOME"))
    parents.insert(parents.begin(), {util::Path(*home) / ".config/containers", util::Path(*home) / ".config/docker"});
  for (const util::Path& parent : parents)
    settings.certificate_folders.push_back(parent / "certs.d" / reference.registry);
  return settings;
}

// On loopback either is allowed. Plain HTTP is tried first, because starting TLS would double the time of a cached
// check. A TLS server answers it with status 400 or hangs up.
bool speaks_tls(net::Client& client, const std::string& host) {
  if (client.settings().plain_http) return false;
  if (!net::Url::parse("https://" + host).is_loopback()) return true;
  try {
    return client.send(net::Url::parse("http://" + host + "/v2/"))->status() == 400;
  } catch (const net::ConnectionError&) {
    return true;
  }
}

// The registry's own words, from {"errors": [{"code": ..., "message": ...}]}.
std::string reason_in(const std::string& body) try {
  const util::Value document = util::parse_json(body);
  for (const util::Value& error : document["errors"].array())
    return util::one_line(error[error["message"].string().empty() ? "code" : "message"].string(), 300);
  return "";
} catch (const util::FormatError&) {
  return "";
}

}  // namespace

RegistryClient::RegistryClient(Reference reference, const net::Settings& settings, Access access)
    : reference_(std::move(reference)), access_(access), client_(with_certificate_folders(settings, reference_)) {}

net::Request RegistryClient::request_for(const std::string& path) {
  const std::scoped_lock lock(mutex_);
  if (!login_) {
    secure_ = speaks_tls(client_, reference_.host());
    login_.emplace(client_, reference_, secure_, access_);
  }
  return {.url = net::Url::parse(fmt::format("{}://{}/v2/{}/{}", secure_ ? "https" : "http", reference_.host(),
                                             reference_.repository, path)),
          .authorizer = &*login_};
}

util::Error RegistryClient::explained(const net::StatusError& error) {
  const std::string reason = reason_in(error.body());
  const std::string answer = error.what() + (reason.empty() ? "" : ": " + reason);
  const long status = error.status();
  if (status == 401 || status == 403) return util::Error("access is refused (" + answer + ")", login_->advice());
  if (status == 404) return util::Error("the registry does not have it (" + answer + ")");
  return util::Error(answer, status == 429 ? "try later, or log in: limits are lower for anonymous users" : "");
}

}  // namespace gfxstack::image
