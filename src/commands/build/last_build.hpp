#pragma once

// An engine takes a while to find that every step is in its cache, since it reads all that one stage copies from
// another. So the image that a context gave is remembered.

#include <optional>
#include <string>

#include "base/codec/disk_cache.hpp"
#include "inputs/engine/engine.hpp"

namespace gfxstack::build {

class LastBuild {
 public:
  LastBuild(const engine::Engine& engine, const std::string& context_fingerprint, codec::DiskCache cache)
      : engine_name_(engine.name()),
        key_("built 1 " + engine.name() + " " + context_fingerprint),
        cache_(std::move(cache)) {}

  // The id of the image that passed, if the engine still has it.
  std::optional<std::string> recall() const;
  void remember(const std::string& id) const { cache_.store(key_, id); }

 private:
  std::string engine_name_;
  std::string key_;
  codec::DiskCache cache_;
};

// Where `check` can read an image without a copy on disk, and remembers it by its id. Nothing if it cannot: Podman
// reads Buildah's images, and may be installed without working.
std::optional<std::string> location_in_engine(const engine::Engine& engine, const std::string& id);

}  // namespace gfxstack::build
