#pragma once

#include <vector>

#include "base/util/file.hpp"
#include "domain/catalogue/secrets.hpp"

namespace gfxstack::render {

// What stays behind when a folder of this machine is copied into a build. The paths are canonical.
struct LeftBehind {
  std::vector<util::Path> ignored;   // files and whole folders
  std::vector<util::Path> secrets;   // that no ignore file covers
  bool has_own_ignore_file = false;  // which an engine that builds in the spec's folder would not read
};

// Applies the ignore files of the spec's folder and of `folder` itself, and looks for secrets in what they leave.
// Throws if the spec's ignore file excludes all that the folder holds.
LeftBehind left_behind_in(const util::Path& folder, const util::Path& spec_folder, const catalogue::Secrets& secrets);

}  // namespace gfxstack::render
