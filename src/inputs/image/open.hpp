#pragma once

#include <string>

#include "base/codec/disk_cache.hpp"
#include "base/net/exchange.hpp"
#include "inputs/engine/image_store.hpp"
#include "inputs/image/artifact.hpp"

namespace gfxstack::image {

// An image that an engine of this machine has.
struct EngineImage {
  engine::ImageStore store;
  std::string id;
};

struct OpenOptions {
  std::string platform;
  codec::DiskCache cache;
  net::Settings network;
  bool spools = false;  // an image that comes as a stream is copied to a scratch file, so that it can be read again
  bool reads_in_place = true;                    // an engine's layers are read where they lie, if that is possible
  std::map<std::string, EngineImage> known_ids;  // by the name that open_artifact() takes
};

// `name` is a path, which is recognised by its content, or an image as skopeo names it. A bare name is looked for in
// the local engines, then in its registry.
Artifact open_artifact(const std::string& name, const OpenOptions& options, LayerSink& sink);

// Looks many names up with one start of each engine. A name that this leaves out may still be an engine's image.
std::map<std::string, EngineImage> ids_in_engines(const std::vector<std::string>& names);

// The file or folder that open_artifact() would read, if it is one.
std::optional<util::Path> local_path_of(const std::string& name);

}  // namespace gfxstack::image
