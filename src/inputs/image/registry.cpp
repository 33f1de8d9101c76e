#include "inputs/image/registry.hpp"

#include <fmt/core.h>

#include "base/net/upload.hpp"
#include "base/util/text.hpp"
#include "inputs/image/manifest.hpp"
#include "inputs/image/pipeline.hpp"
#include "inputs/image/registry_client.hpp"

namespace gfxstack::image {
namespace {

constexpr std::string_view kAcceptManifests =
    "Accept: application/vnd.oci.image.index.v1+json, application/vnd.oci.image.manifest.v1+json, "
    "application/vnd.docker.distribution.manifest.list.v2+json, application/vnd.docker.distribution.manifest.v2+json";

void require_json(std::string_view text, const net::Download& download) {
  if (!util::trim(text).starts_with('<') && !util::contains(download.header("content-type"), "html")) return;
  if (util::trim(text).starts_with('{')) return;
  throw util::Error("the server sent a web page, not a manifest",
                    "it may not be a registry, or a proxy or a login page may stand in front of it");
}

class Registry final : public BlobStore, public std::enable_shared_from_this<Registry> {
 public:
  Registry(Reference reference, const OpenOptions& options)
      : reference_(std::move(reference)), cache_(options.cache), registry_(reference_, options.network, Access::pull) {}

  // The manifest that the reference names, and its digest.
  std::pair<std::string, std::string> first_manifest() try {
    if (!reference_.digest.empty())
      return {document({.digest = reference_.digest, .is_manifest = true}), reference_.digest};
    // Docker Hub counts a GET of a manifest as a pull, and not a HEAD.
    const std::string key = "tag " + reference_.text();
    if (std::optional<std::string> known = cache_.load(key); known && codec::digest_of(*known) == current_digest())
      return {*known, codec::digest_of(*known)};
    net::Download download(registry_.http(), request_for("manifests/" + reference_.tag));
    std::string text = download.read_all(kLargestDocument);
    require_json(text, download);
    // Schema 1 has a digest of only a part of itself; it is refused later, with a better message.
    std::string digest = download.header("docker-content-digest");
    if (!codec::is_digest(digest) || util::contains(download.header("content-type"), "prettyjws"))
      digest = codec::digest_of(text);
    cache_.store(key, text);
    return {std::move(text), std::move(digest)};
  } catch (const net::StatusError& error) {
    throw registry_.explained(error);
  }

  std::string document(const Descriptor& descriptor) override try {
    const std::string key =
        fmt::format("document {}/{}@{}", reference_.registry, reference_.repository, descriptor.digest);
    if (std::optional<std::string> known = cache_.load(key)) return std::move(*known);
    const std::string path = (descriptor.is_manifest ? "manifests/" : "blobs/") + descriptor.digest;
    net::Download download(registry_.http(), request_for(path));
    std::string text = download.read_all(kLargestDocument);
    require_json(text, download);
    if (codec::digest_of(text, descriptor.digest) == descriptor.digest) cache_.store(key, text);
    return text;
  } catch (const net::StatusError& error) {
    throw descriptor.digest == reference_.digest ? registry_.explained(error)
                                                 : registry_.explained(error).within("blob " + descriptor.digest);
  }

  Layer layer(const Descriptor& descriptor) override {
    return blob_layer(descriptor.digest, DigestOf::stored, descriptor.size,
                      [self = shared_from_this(), descriptor] { return self->open_blob(descriptor); });
  }

 private:
  // Returns an empty string if the registry does not say.
  std::string current_digest() try {
    return net::upload(registry_.http(), request_for("manifests/" + reference_.tag),
                       {.method = "HEAD", .wanted_header = "docker-content-digest"});
  } catch (const net::StatusError& error) {
    if (net::may_pass(error.status())) throw;
    return "";
  }

  std::unique_ptr<util::Producer> open_blob(const Descriptor& descriptor) {
    net::Request request = request_for("blobs/" + descriptor.digest);
    request.size = descriptor.size;
    const auto download = std::make_shared<net::Download>(registry_.http(), std::move(request));
    return util::producer_of([this, download](std::span<char> buffer) {
      try {
        return download->fill(buffer);
      } catch (const net::StatusError& error) {
        throw registry_.explained(error);
      }
    });
  }

  net::Request request_for(const std::string& path) {
    net::Request request = registry_.request_for(path);
    if (path.starts_with("manifests/")) request.headers.emplace_back(kAcceptManifests);
    return request;
  }

  Reference reference_;
  codec::DiskCache cache_;
  RegistryClient registry_;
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
