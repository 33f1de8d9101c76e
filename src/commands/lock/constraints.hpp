#pragma once

// Picks the candidates that meet every constraint, or says which constraints exclude each other.

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/util/error.hpp"

namespace gfxstack::lock {

struct Constraint {
  std::string what;     // "gfx906", "rocm.version 7.2"
  std::string way_out;  // empty for a GPU
  std::function<bool(std::size_t candidate)> is_met_by;
};

std::vector<std::size_t> candidates_meeting(const std::vector<Constraint>& constraints, std::size_t count);

// For constraints that no candidate meets together. `releases` has each candidate's release of ROCm; `noun` says what a
// candidate is.
util::Error conflict_among(const std::vector<Constraint>& constraints, const std::vector<std::string>& releases,
                           const std::string& noun, const std::string& last_resort);

}  // namespace gfxstack::lock
