#pragma once

#include <string>

#include "base/codec/disk_cache.hpp"
#include "base/net/exchange.hpp"
#include "inputs/image/artifact.hpp"

namespace gfxstack::image {

struct OpenOptions {
  std::string platform;
  codec::DiskCache cache;
  net::Settings network;
  bool spools = false;  // an image that comes as a stream is copied to a scratch file, so that it can be read again
};

// `name` is a path, which is recognised by its content, or an image as skopeo names it. A bare name is looked for in
// the local engines, then in its registry.
Artifact open_artifact(const std::string& name, const OpenOptions& options, LayerSink& sink);

// The file or folder that open_artifact() would read, if it is one.
std::optional<util::Path> local_path_of(const std::string& name);

}  // namespace gfxstack::image
