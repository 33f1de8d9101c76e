#pragma once

// Bundles with fewer entries, in the format that they had. The entries that stay are the same bytes.

#include <functional>
#include <string>
#include <vector>

#include "util/source.hpp"

namespace gfxstack::binary {

inline constexpr std::uint64_t kBundleAlignment = 4096;

// For the targets of one bundle, which to keep. It is called from several threads.
using EntryChoice = std::function<std::vector<bool>(const std::vector<std::string>& targets)>;

struct PlacedBundle {
  std::uint64_t offset = 0;
  util::SourcePtr bytes;
};

// The bundles of a section or a loose file. Anything between them but zeros is a FormatError, as is a kind of
// container that cannot be written.
std::vector<PlacedBundle> split_into_bundles(const util::SourcePtr& whole);

// One for each, made on all cores. A bundle that loses nothing is returned as it is.
std::vector<util::SourcePtr> thin_bundles(const std::vector<PlacedBundle>& bundles, const EntryChoice& choose);

// The first place from `position` on that is aligned as `example` is, to kBundleAlignment at most.
std::uint64_t aligned_like(std::uint64_t example, std::uint64_t position);

}  // namespace gfxstack::binary
