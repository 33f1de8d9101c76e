#pragma once

#include "binary/thin_bundle.hpp"

namespace gfxstack::binary {

// A library, a program or a loose bundle without the entries that are not chosen; null if it would lose none. No
// address in a library moves but those of its bundles. `file` is read from several threads.
// A file that is not fully understood is a FormatError, which says why.
util::SourcePtr thin_file(const util::SourcePtr& file, const EntryChoice& choose);

}  // namespace gfxstack::binary
