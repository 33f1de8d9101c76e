#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "domain/data/data_files.hpp"

namespace gfxstack::catalogue {

// Libraries of one kind, by the stems of their names.
struct Stems {
  std::vector<std::string> patterns;

  // `name` may be a path.
  bool has(std::string_view name) const;
};

struct PlugIn {
  std::vector<std::string> paths;
  std::string feature;  // empty if the workload never loads it
  bool may_be_all = false;
};

// Libraries that a library opens by name.
struct Opener {
  Stems stems;
  std::vector<std::string> names;
  std::string feature;  // that is lost without them; empty if the workload is
  bool is_in_its_strings = false;
};

// data/loading.toml, which explains the fields.
struct Loading {
  explicit Loading(const data::DataFiles& data);

  Stems rocm;
  Stems single;
  Stems torch;
  Stems cuda;
  Stems fabric;
  std::vector<std::string> path_variables;
  std::vector<std::string> torch_opens;
  std::vector<std::string> preloaded_folders;
  std::vector<std::string> sdk_folders;
  std::vector<std::string> rocm_paths;
  std::vector<std::string> rocm_name_parts;
  Stems rocm_dependencies;
  Stems compilers;
  Stems everywhere;
  std::vector<std::string> private_folders;
  std::vector<std::string> assumed_symbols;
  std::vector<PlugIn> plug_ins;
  std::vector<Opener> openers;

  // Returns whether a package's name or version says that it is the build for AMD's GPUs.
  bool names_rocm(std::string_view name, std::string_view version) const;
};

}  // namespace gfxstack::catalogue
