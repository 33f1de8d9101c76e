#pragma once

// Requirements as pip and uv read them, from a spec's list or from a file.

#include <map>
#include <set>
#include <string>
#include <vector>

#include "base/util/file.hpp"
#include "inputs/spec/address.hpp"
#include "inputs/spec/field.hpp"

namespace gfxstack::spec {

// What --hash and --require-hashes ask for.
struct Hashes {
  std::map<std::string, std::set<std::string>> sha256_by_name;  // a package's files must be among these
  bool are_required = false;                                    // of every package
};

struct Requirements {
  std::vector<std::string> lines;  // PEP 508, or the bare address of an archive or a repository
  std::vector<util::Path> wheels;  // from the spec's folder
  std::vector<std::string> constraints;
  std::string index;
  std::vector<std::string> extra_indexes;
  std::vector<std::string> find_links;
  Hashes hashes;
  std::vector<util::Path> files;  // all that were read
};

inline constexpr std::size_t kMostRequirementFiles = 100;

// One line without its login. One that is no requirement, or names a local path, is an Error.
std::string plain_requirement(std::string_view line, Logins& logins);

// Both add to `into`.
void read_requirement_list(const Field& list, Logins& logins, Requirements& into);
// `file` starts from `folder`. Errors start with "file:line: ".
void read_requirements_file(const util::Path& folder, const util::Path& file, Logins& logins, Requirements& into);

}  // namespace gfxstack::spec
