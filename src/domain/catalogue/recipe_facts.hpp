#pragma once

#include <string>
#include <vector>

#include <map>
#include "base/util/version.hpp"
#include "domain/data/data_files.hpp"

namespace gfxstack::catalogue {

// data/recipes.toml, which explains the fields, with what data/components.toml says of each project.
struct RecipeFacts {
  using Words = std::vector<std::string>;

  struct Project {
    std::string name;
    Words aliases;  // of its repository and its package, as `plain_name` gives them
    std::string variable;
    std::string separator;
    bool needs_targets = false;
    bool is_only_source = false;
    std::string skips_hip;
    Words when;
  };

  struct Base {
    Words images;
    bool is_bare = false;
    std::string sh;
    Words has;
  };

  struct RemovedOption {
    unsigned since = 0;  // 0 if it is not known
    std::string instead;
  };

  struct TritonReplacement {
    std::string project;
    util::Version since;
    util::Version torch_since;
    std::string unless;
  };

  explicit RecipeFacts(const data::DataFiles& data);

  // By the name of a repository, a folder or a package.
  const Project* project(std::string_view name) const;
  // One that says nothing if the image is not known.
  const Base& base(std::string_view image) const;
  // Returns the release of ROCm that the image's tag names, such as "7.2.4", or an empty string.
  std::string rocm_release_of(std::string_view image) const;

  std::vector<Project> projects;
  std::vector<Base> bases;
  Words tagged_by_release;
  Words hip_switches;
  Words cmake_packages;
  std::vector<Words> overlapping;
  Words detectors;
  Words run_time_variables;
  Words pip_value_options;
  std::map<std::string, RemovedOption> removed_options;
  TritonReplacement replaces_triton;
};

// "rocm/pytorch:latest" of "docker://docker.io/rocm/pytorch:latest@sha256:...".
std::string without_registry(std::string_view image);

}  // namespace gfxstack::catalogue
