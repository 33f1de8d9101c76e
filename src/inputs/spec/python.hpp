#pragma once

// The tables [python] and [conda].

#include <optional>
#include <string>
#include <vector>

#include "base/util/file.hpp"
#include "inputs/spec/address.hpp"
#include "inputs/spec/field.hpp"
#include "inputs/spec/requirements.hpp"

namespace gfxstack::spec {

enum class TorchSource { index, base, component };

// The files that the table names are read into it, so that each list has plain PEP 508 lines.
struct Python {
  std::string version;  // "3.12", or empty
  std::string prefix;
  std::vector<std::string> packages;
  std::vector<util::Path> wheels;  // on this machine, from the spec's folder
  std::vector<std::string> constraints;
  std::vector<std::string> overrides;
  std::vector<std::string> exclude;  // patterns
  std::string index;
  std::vector<std::string> extra_indexes;
  std::vector<std::string> find_links;
  Hashes hashes;
  std::vector<util::Path> files;  // the requirements files that were read, by their real paths
  std::string torch_index;
  std::optional<std::string> torch_range;
  std::optional<TorchSource> torch_from;
  bool bytecode = false;
};

struct Conda {
  std::vector<std::string> channels;  // names or addresses
  std::vector<std::string> packages;
  std::vector<std::string> exclude;  // patterns
};

// Empty if the spec has neither table.
std::optional<Python> read_python(const Field& root, const util::Path& folder, Logins& logins);
std::optional<Conda> read_conda(const Field& table, Logins& logins);

}  // namespace gfxstack::spec
