#pragma once

#include <string>
#include <vector>

#include "base/util/file.hpp"
#include "domain/data/data_files.hpp"

namespace gfxstack::init {

// Returns the names in data/starters.toml. The first is the default.
std::vector<std::string> starter_stacks(const data::DataFiles& data);

struct Starter {
  std::vector<util::Path> files;
  std::vector<std::string> notes;  // what was chosen and why, and warnings
};

// Writes a spec, and whatever it builds. If one of the files exists, or the request is impossible, writes nothing and
// throws.
Starter write_starter(const util::Path& folder, const std::string& stack, const std::vector<std::string>& gpu_lists,
                      const data::DataFiles& data);

}  // namespace gfxstack::init
