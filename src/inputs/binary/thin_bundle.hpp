#pragma once

// Bundles with fewer entries, in the format that they had. The entries that stay are the same bytes.

#include <vector>

#include "base/util/source.hpp"
#include "inputs/binary/bundle_layout.hpp"

namespace gfxstack::binary {

struct ThinBundle {
  std::uint64_t old_offset = 0;
  std::uint64_t old_size = 0;
  util::SourcePtr bytes;
  bool has_changed = false;
};

// Both read the bundles of a section or a loose file, which are the `size` bytes of `input`. Anything between them but
// zeros is a FormatError, as is a kind of container that cannot be written.
std::vector<std::uint64_t> offsets_of_bundles(util::Input& input, std::uint64_t size);
// Works on all cores, and holds on to nothing that it drops.
std::vector<ThinBundle> thin_bundles(util::Input& input, std::uint64_t size, const EntryChoice& choose);

// These two are for bundles whose section is not known. They lie before `end`, a position of the input.

// Whether the bundle that comes next has both chosen entries and others. It consumes nothing.
bool is_mixed_bundle(util::Input& input, std::uint64_t end, const EntryChoice& choose);
// As thin_bundles(), but it stops at the first byte between them that is not zero.
std::vector<ThinBundle> thin_leading_bundles(util::Input& input, std::uint64_t end, const EntryChoice& choose);

}  // namespace gfxstack::binary
