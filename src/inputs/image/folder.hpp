#pragma once

#include "base/util/file.hpp"
#include "inputs/image/artifact.hpp"

namespace gfxstack::image {

// A folder as the root of a tree. Its symbolic links are recorded, never followed.
Artifact open_folder(const util::Path& folder);

// One file, placed in the tree at its absolute path, so that files given together lie as they do on disk.
Artifact open_lone_file(const std::string& name, const util::SourcePtr& source);

}  // namespace gfxstack::image
