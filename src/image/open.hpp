#pragma once

#include <string>

#include "codec/disk_cache.hpp"
#include "image/artifact.hpp"
#include "net/exchange.hpp"

namespace gfxstack::image {

struct OpenOptions {
  std::string platform;
  codec::DiskCache cache;
  net::Settings network;
};

// `name` is a path, which is recognised by its content, or an image as skopeo names it. A bare name is looked for in
// the local engines, then in its registry.
Artifact open_artifact(const std::string& name, const OpenOptions& options, LayerSink& sink);

}  // namespace gfxstack::image
