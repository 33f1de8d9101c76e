#pragma once

#include <optional>
#include <string>
#include <vector>

#include "inputs/spec/lock.hpp"

namespace gfxstack::lock {

// What a choice goes by besides the spec.
struct Preferences {
  std::optional<spec::Choice> locked;       // it is kept as far as it still fits
  std::vector<std::string> failed_indexes;  // tables of data/torch-indexes.toml whose torch the packages do not accept
};

}  // namespace gfxstack::lock
