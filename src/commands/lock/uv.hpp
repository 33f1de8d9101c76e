#pragma once

// One run of `uv pip compile`.

#include <map>
#include <string>
#include <vector>

#include "commands/lock/access.hpp"
#include "commands/lock/family_index.hpp"
#include "inputs/spec/lock.hpp"

namespace gfxstack::lock {

struct UvRequest {
  std::string python;  // "3.12"
  std::string glibc;
  std::string index;  // empty for uv's own
  std::vector<std::string> extra_indexes;
  std::vector<std::string> find_links;
  std::vector<std::string> requirements;
  std::vector<std::string> constraints;
  std::vector<std::string> overrides;
  std::vector<std::string> dropped;  // names that nothing may bring
  std::vector<Provided> provided;
  std::vector<spec::LockedPackage> preferred;  // kept where they still fit
};

struct Resolved {
  spec::LockedPackage package;
  std::vector<std::string> unhashed;  // the addresses of its files for which the index gave no hash
  bool is_compiled = false;           // its wheels are for one platform
};

// The requirements exclude each other.
class NoSolution : public util::Error {
 public:
  using Error::Error;
};

// Sorted by name, and with what is provided.
std::vector<Resolved> run_uv(const UvRequest& request, const FamilyIndex& family, const Access& access);

// Returns, for each package of the request's resolution, the names of those that require it.
std::map<std::string, std::vector<std::string>> find_requirers(const UvRequest& request, const FamilyIndex& family,
                                                               const Access& access);

// Whether CPython of that version on x86-64 Linux with that glibc can install the wheel.
bool can_install(std::string_view wheel, const std::string& python, const std::string& glibc);

}  // namespace gfxstack::lock
