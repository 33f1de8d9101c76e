#pragma once

#include <map>
#include <string>
#include <vector>

#include "inputs/image/blob.hpp"

namespace gfxstack::slim {

// For each layer of the input, those that it became.
using NewLayers = std::vector<std::vector<image::Blob>>;

// The digests of the layers' tar streams, if the configuration gives one for each; otherwise none.
std::vector<std::string> inflated_digests(const image::Artifact& artifact);

// The artifact's own configuration, or one made up for it, with these layers and labels. `entrypoint` may be empty.
std::string new_configuration(const image::Artifact& artifact, const NewLayers& layers,
                              const std::map<std::string, std::string>& labels, const std::string& entrypoint);

}  // namespace gfxstack::slim
