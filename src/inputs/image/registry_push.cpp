// Pushing, as in the OCI distribution specification: for each blob that the registry lacks, a POST that opens an upload
// and one PUT of all its bytes; then the manifest.

#include "base/net/upload.hpp"
#include "base/util/parallel.hpp"
#include "base/util/text.hpp"
#include "inputs/image/new_image.hpp"
#include "inputs/image/registry_client.hpp"

namespace gfxstack::image {
namespace {

constexpr std::size_t kMostUploadsAtOnce = 4;

bool has_blob(RegistryClient& registry, const Blob& blob) try {
  net::upload(registry.http(), registry.request_for("blobs/" + blob.digest), {.method = "HEAD"});
  return true;
} catch (const net::StatusError& error) {
  if (error.status() != 404) throw;
  return false;
}

net::Request open_upload(RegistryClient& registry) {
  net::Request request = registry.request_for("blobs/uploads/");
  const std::string location = net::upload(registry.http(), request, {.method = "POST"});
  if (location.empty()) throw util::Error("the registry did not say where to upload");
  net::Url url = net::Url::parse(location);
  if (request.url.secure && !url.secure)
    throw util::Error("the registry's upload place " + url.origin() + " is not encrypted");
  if (url.origin() != request.url.origin()) request.authorizer = nullptr;
  request.url = std::move(url);
  return request;
}

// A registry that cannot link the blob from its other repository opens an upload instead, which then expires.
void try_to_mount(RegistryClient& registry, const Blob& blob, const std::string& repository) try {
  net::upload(registry.http(),
              registry.request_for("blobs/uploads/?mount=" + net::percent_encode(blob.digest) +
                                   "&from=" + net::percent_encode(repository)),
              {.method = "POST"});
} catch (const net::StatusError&) {
  return;
}

void push_blob(RegistryClient& registry, const Blob& blob) {
  // An upload that broke half way is spoilt, and the registry says so to the next PUT. It takes a new one.
  for (int tries = 1; !has_blob(registry, blob); ++tries) {
    net::Request request = open_upload(registry);
    request.url.path +=
        (util::contains(request.url.path, "?") ? "&digest=" : "?digest=") + net::percent_encode(blob.digest);
    request.headers = {"Content-Type: application/octet-stream"};
    try {
      net::upload(registry.http(), request, {"PUT", blob.size, blob.open});
      return;
    } catch (const net::StatusError& error) {
      if (tries == 3 || (error.status() != 400 && error.status() != 404 && error.status() != 416)) throw;
    }
  }
}

template <class Job>
void with_registry(const Reference& reference, const net::Settings& network, Job job) try {
  RegistryClient registry(reference, network, Access::push);
  try {
    job(registry);
  } catch (const net::StatusError& error) {
    throw registry.explained(error);
  }
} catch (const util::Error& error) {
  throw error.within("cannot push to " + reference.text());
}

}  // namespace

void require_push_access(const Reference& reference, const net::Settings& network) {
  with_registry(reference, network, [](RegistryClient& registry) {
    const net::Request opened = open_upload(registry);
    try {
      net::upload(registry.http(), opened, {.method = "DELETE"});
    } catch (const net::StatusError&) {
      return;  // not every registry lets an upload be cancelled; it expires
    }
  });
}

void push_image(const NewImage& image, const Reference& reference, const net::Settings& network,
                const std::string& source_repository) {
  with_registry(reference, network, [&](RegistryClient& registry) {
    std::atomic<bool> cancelled{false};
    util::run_in_parallel(image.layers.size(), kMostUploadsAtOnce, cancelled, [&](std::size_t index) {
      const Blob& blob = image.layers[index];
      if (!source_repository.empty() && blob.staged.empty()) try_to_mount(registry, blob, source_repository);
      push_blob(registry, blob);
    });
    push_blob(registry, image.config);
    net::Request request = registry.request_for("manifests/" + reference.tag);
    request.headers = {"Content-Type: " + std::string(kManifestType)};
    net::upload(registry.http(), request, {"PUT", image.manifest.size, image.manifest.open});
  });
}

}  // namespace gfxstack::image
