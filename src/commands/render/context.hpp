#pragma once

#include <vector>

#include "base/util/file.hpp"
#include "commands/render/plan.hpp"

namespace gfxstack::render {

// Throws unless all that the plan copies is there.
void require_source(const Source& source);
void require_sources(const Plan& plan, bool private_too = true);

// Changes with the names, modes and content of a file or folder.
std::string fingerprint_of(const util::Path& path);

// Makes `folder`, with the Containerfile and the files that it copies but without a Debian base. Whatever of
// `left_out` lies among the sources is not copied.
void write_context(const Plan& plan, const util::Path& folder, const std::vector<util::Path>& left_out);

// The same, all or nothing, into a folder that is new, empty, or was written by this function before.
void export_context(const Plan& plan, const util::Path& spec_file, const util::Path& folder);

}  // namespace gfxstack::render
