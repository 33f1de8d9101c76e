#pragma once

#include "inputs/binary/gpu_code.hpp"
#include "inputs/binary/thin_bundle.hpp"

namespace gfxstack::binary {

// What is known beforehand to forbid it; empty if nothing is.
std::string obstacle_to_thinning(const GpuCode& code);

// A library, a program or a loose bundle without the entries that are not chosen; null if it would lose none. No
// address in a library moves but those of its bundles. `code` is what an earlier reading found in the same bytes.
// A file that is not fully understood is a FormatError, which says why.
util::SourcePtr thin_file(util::Input& input, std::uint64_t size, const GpuCode& code, const EntryChoice& choose);

// The last step for a library or a program. `file` need not have the bytes of `fatbin`, from whose start the bundles'
// old offsets count.
util::SourcePtr with_bundles(const util::SourcePtr& file, const Extent& fatbin, const std::vector<ThinBundle>& thin);

}  // namespace gfxstack::binary
