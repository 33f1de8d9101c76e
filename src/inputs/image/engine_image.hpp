#pragma once

#include "inputs/engine/image_store.hpp"
#include "inputs/image/open.hpp"

namespace gfxstack::image {

// Opens the image with this id, in place if its layers can be read where they lie. Otherwise the engine must save it
// whole, so it is asked to only if a layer is new to the sink.
Artifact open_engine_image(const engine::ImageStore& store, const std::string& id, const OpenOptions& options,
                           LayerSink& sink);

// Gives Podman's or Buildah's store an image with this configuration, all of whose layers it must have already. No
// layer is copied. Returns the new image's id, without the algorithm.
std::string with_other_config(const engine::ImageStore& store, const std::string& config, const util::Path& scratch);

}  // namespace gfxstack::image
