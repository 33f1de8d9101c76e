#pragma once

#include <string>
#include <vector>

#include "gpu/data_files.hpp"
#include "util/file.hpp"

namespace gfxstack::stack {

struct Starter {
  std::vector<util::Path> files;
  std::string warning;  // if no Debian suite is known to serve the GPUs
};

// Writes a spec and a HIP program for it to build. If either file exists, writes nothing and throws.
Starter write_starter(const util::Path& folder, const std::vector<std::string>& gpu_lists, const gpu::DataFiles& data);

}  // namespace gfxstack::stack
