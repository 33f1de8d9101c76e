#pragma once

// Spellings that several layers must agree on.

#include <algorithm>
#include <cctype>

#include "base/util/text.hpp"

namespace gfxstack::util {

// Of a Python package (PEP 503): lower case, with a hyphen for each run of "-", "_" and ".".
inline std::string normal_name(std::string_view name) { return lower(join(split(name, "-_."), "-")); }

// Of a project, which people write as TransformerEngine, transformer_engine or transformer-engine.
inline std::string bare_name(std::string_view name) { return lower(join(split(name, "-_."), "")); }

inline bool is_variable_name(std::string_view name) {
  const auto is_allowed = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  return !name.empty() && (name[0] < '0' || name[0] > '9') && std::ranges::all_of(name, is_allowed);
}

// The names along a path, without "." and "..", which cannot climb above the start.
inline std::vector<std::string_view> names_in_path(std::string_view path) {
  std::vector<std::string_view> names;
  for (const std::string_view name : split(path, "/")) {
    if (name == ".." && !names.empty()) names.pop_back();
    if (name != "." && name != "..") names.push_back(name);
  }
  return names;
}

}  // namespace gfxstack::util
