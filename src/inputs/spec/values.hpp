#pragma once

// Kinds of value that several tables of a spec have.

#include <string>
#include <utility>
#include <vector>

#include "base/util/file.hpp"
#include "inputs/spec/field.hpp"

namespace gfxstack::spec {

using Pairs = std::vector<std::pair<std::string, std::string>>;

// Packages of the distribution.
std::vector<std::string> read_packages(const Field& list);

Pairs read_variables(const Field& table);

// A file or folder on this machine, as written: relative to the spec's folder, or absolute.
util::Path read_local_path(const Field& field);

// An absolute path in the image that can stand unquoted in a command. It is not / and not where stages work.
std::string read_prefix(const Field& field);

// A table from absolute paths in the image to local ones.
std::vector<std::pair<std::string, util::Path>> read_file_map(const Field& table);

}  // namespace gfxstack::spec
