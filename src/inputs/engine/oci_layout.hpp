#pragma once

#include "base/util/file.hpp"

namespace gfxstack::engine {

// Returns whether the folder is an OCI layout. Throws if it is one whose index cannot be read.
bool is_oci_layout(const util::Path& folder);

// Moves the image of the layout `made` into `layout`. It replaces an image of the same name, whose blobs are removed
// unless another image needs them. The index changes last and at once, so a reader never sees a part of the image.
void merge_layouts(const util::Path& made, const util::Path& layout);

}  // namespace gfxstack::engine
