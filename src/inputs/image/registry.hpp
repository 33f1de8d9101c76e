#pragma once

// Pulling, as in the OCI distribution specification: /v2/REPOSITORY/manifests/TAG-OR-DIGEST, then
// /v2/REPOSITORY/blobs/DIGEST.

#include "inputs/image/open.hpp"
#include "inputs/image/reference.hpp"

namespace gfxstack::image {

// Fetches the documents. A layer is fetched when it is read.
Artifact open_registry_image(const Reference& reference, const OpenOptions& options);

}  // namespace gfxstack::image
