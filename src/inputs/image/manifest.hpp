#pragma once

// Indexes, manifests and configurations (the OCI image specification; Docker's schema 2 has the same shape).

#include <functional>
#include <string>

#include "base/util/value.hpp"
#include "inputs/image/artifact.hpp"

namespace gfxstack::image {

struct Descriptor {
  std::string digest;
  std::uint64_t size = 0;
  bool is_manifest = false;  // or an index: registries serve those from another address than blobs
};

// Where the pieces of an image are.
class BlobStore {
 public:
  virtual ~BlobStore() = default;
  // The caller verifies it.
  virtual std::string document(const Descriptor& descriptor) = 0;
  virtual Layer layer(const Descriptor& descriptor) = 0;
};

struct Choice {
  std::string platform;  // os/architecture[/variant]; empty for linux/amd64, or for whatever a lone image is
  std::string name;      // of one image among several in a layout or an archive
  bool spools = false;   // as in OpenOptions
};

// Follows an index or a manifest, whose digest is `digest`, down to one image.
Artifact read_oci_image(const std::string& document, const std::string& digest, BlobStore& store, const Choice& choice);

// Sets the artifact's configuration, and gives each of its layers the step that made it.
void apply_config(const util::Value& config, const Choice& choice, Artifact& artifact);

// Parses it after checking its digest.
util::Value parse_verified(const std::string& document, const std::string& digest);

void require_few_layers(std::size_t count);

// Whether `wanted` names the image that is stored as `name`, which may be longer: docker.io/library/x:latest for x.
bool names_image(std::string_view name, std::string_view wanted);

// Returns a step of the history as the recipe had it, without the shell and the build arguments that engines record.
std::string step_text(std::string_view created_by);

// Reads the "config" object of an image's configuration.
Config config_of(const util::Value& settings);

}  // namespace gfxstack::image
