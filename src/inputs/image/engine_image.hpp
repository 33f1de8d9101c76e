#pragma once

#include "inputs/engine/image_store.hpp"
#include "inputs/image/open.hpp"

namespace gfxstack::image {

// The image with this id. An engine can only save it whole, so it is asked to only if a layer is new to the sink.
Artifact open_engine_image(const engine::ImageStore& store, const std::string& id, const OpenOptions& options,
                           LayerSink& sink);

}  // namespace gfxstack::image
