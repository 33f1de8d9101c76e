#include "image/registry.hpp"

#include <fmt/core.h>

#include "image/manifest.hpp"
#include "image/pipeline.hpp"
#include "image/registry_login.hpp"
#include "util/text.hpp"

namespace gfxstack::image {
namespace {

constexpr std::string_view kAcceptManifests =
    "Accept: application/vnd.oci.image.index.v1+json, application/vnd.oci.image.manifest.v1+json, "
    "application/vnd.docker.distribution.manifest.list.v2+json, application/vnd.docker.distribution.manifest.v2+json";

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

class Registry final : public BlobStore, public std::enable_shared_from_this<Registry> {
 public:
  Registry(Reference reference, const OpenOptions& options)
      : reference_(std::move(reference)),
        cache_(options.cache),
        client_(with_certificate_folders(options.network, reference_)) {}

  // The manifest that the reference names, and its digest.
  std::pair<std::string, std::string> first_manifest() try {
    if (!reference_.digest.empty())
      return {document({.digest = reference_.digest, .is_manifest = true}), reference_.digest};
    net::Download download(client_, request_for("manifests/" + reference_.tag));
    std::string text = download.read_all(kLargestDocument);
    // Schema 1 has a digest of only a part of itself; it is refused later, with a better message.
    std::string digest = download.header("docker-content-digest");
    if (!codec::is_digest(digest) || util::contains(download.header("content-type"), "prettyjws"))
      digest = codec::digest_of(text);
    return {std::move(text), std::move(digest)};
  } catch (const net::StatusError& error) {
    throw explained(error);
  }

  std::string document(const Descriptor& descriptor) override try {
    const std::string key =
        fmt::format("document {}/{}@{}", reference_.registry, reference_.repository, descriptor.digest);
    if (std::optional<std::string> known = cache_.load(key)) return std::move(*known);
    const std::string path = (descriptor.is_manifest ? "manifests/" : "blobs/") + descriptor.digest;
    std::string text = net::Download(client_, request_for(path)).read_all(kLargestDocument);
    if (codec::digest_of(text, descriptor.digest) == descriptor.digest) cache_.store(key, text);
    return text;
  } catch (const net::StatusError& error) {
    throw descriptor.digest == reference_.digest ? explained(error)
                                                 : explained(error).within("blob " + descriptor.digest);
  }

  Layer layer(const Descriptor& descriptor) override {
    return blob_layer(descriptor.digest, DigestOf::stored, descriptor.size,
                      [self = shared_from_this(), descriptor] { return self->open_blob(descriptor); });
  }

 private:
  std::unique_ptr<util::Producer> open_blob(const Descriptor& descriptor) {
    net::Request request = request_for("blobs/" + descriptor.digest);
    request.size = descriptor.size;
    const auto download = std::make_shared<net::Download>(client_, std::move(request));
    return util::producer_of([this, download](std::span<char> buffer) {
      try {
        return download->fill(buffer);
      } catch (const net::StatusError& error) {
        throw explained(error);
      }
    });
  }

  // Nothing is sent before this, so an image that is named by its digest and cached needs no network.
  net::Request request_for(const std::string& path) {
    const std::scoped_lock lock(mutex_);
    if (!login_) {
      secure_ = speaks_tls(client_, reference_.host());
      login_.emplace(client_, reference_, secure_);
    }
    net::Request request{.url = net::Url::parse(fmt::format("{}://{}/v2/{}/{}", secure_ ? "https" : "http",
                                                            reference_.host(), reference_.repository, path)),
                         .authorizer = &*login_};
    if (path.starts_with("manifests/")) request.headers.emplace_back(kAcceptManifests);
    return request;
  }

  util::Error explained(const net::StatusError& error) {
    const std::string reason = reason_in(error.body());
    const std::string answer = error.what() + (reason.empty() ? "" : ": " + reason);
    const long status = error.status();
    if (status == 401 || status == 403) return util::Error("access is refused (" + answer + ")", login_->advice());
    if (status == 404) return util::Error("the registry does not have it (" + answer + ")");
    return util::Error(answer, status == 429 ? "try later, or log in: limits are lower for anonymous users" : "");
  }

  Reference reference_;
  codec::DiskCache cache_;
  net::Client client_;
  std::mutex mutex_;
  bool secure_ = true;
  std::optional<RegistryLogin> login_;
};

}  // namespace

Artifact open_registry_image(const Reference& reference, const OpenOptions& options) {
  const auto registry = std::make_shared<Registry>(reference, options);
  const auto [manifest, digest] = registry->first_manifest();
  Artifact artifact = read_oci_image(manifest, digest, *registry, {.platform = options.platform});
  artifact.source = "registry";
  return artifact;
}

}  // namespace gfxstack::image
