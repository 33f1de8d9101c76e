#pragma once

#include <string>
#include <vector>

#include "gpu/data_files.hpp"
#include "util/file.hpp"

namespace gfxstack::stack {

// The templates of data/starter. The first is a small HIP program.
inline std::vector<std::string> starter_stacks() { return {"hip", "pytorch", "unsloth"}; }

struct Starter {
  std::vector<util::Path> files;
  std::vector<std::string> notes;  // what was chosen and why, and warnings
};

// Writes a spec, and whatever it builds. If one of the files exists, or the request is impossible, writes nothing and
// throws.
Starter write_starter(const util::Path& folder, const std::string& stack, const std::vector<std::string>& gpu_lists,
                      const gpu::DataFiles& data);

}  // namespace gfxstack::stack
