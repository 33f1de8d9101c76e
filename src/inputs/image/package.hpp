#pragma once

// Files that hold one package. Each form is a file in packages/.

#include <optional>

#include "inputs/image/artifact.hpp"

namespace gfxstack::image {

bool starts_zip(util::Bytes head);
bool starts_deb(util::Bytes head);
bool starts_rpm(util::Bytes head);

// Each gives one layer, which the caller names.

// A wheel, a .conda package, or any other zip file.
Artifact open_zip(const util::SourcePtr& zip);
Artifact open_conda(const util::SourcePtr& zip);
Artifact open_deb(const util::SourcePtr& deb);
Artifact open_rpm(const util::SourcePtr& rpm);

// Where a member of a wheel goes, from site-packages.
std::string path_once_installed(const std::string& path);

// The conda package that a tar stream is, if it is one. The stream is only peeked at.
std::optional<PackageId> conda_package_in(util::Input& tar);
// Leaves out info/, which conda does not install.
Visitor without_conda_info(const Visitor& visit);

}  // namespace gfxstack::image
