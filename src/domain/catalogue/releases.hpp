#pragma once

#include <map>
#include <string>
#include <vector>

#include "domain/data/data_files.hpp"

namespace gfxstack::catalogue {

// data/releases.toml explains the fields of these.

struct RepositoryPath {
  std::string path;
  std::string suite;
  std::vector<std::string> companions;
};

struct ReleaseLine {
  std::string origin;
  std::string os;
  std::string key;
  std::string pin;
  std::vector<std::string> run_time;
  std::vector<std::string> compiler;
  std::vector<std::string> libraries;
  std::vector<std::string> library;
  std::vector<std::string> images_without_libraries;
  std::map<std::string, RepositoryPath> by_manager;
};

struct Release {
  std::string name;  // of the series: "7.2"
  std::string latest;
  ReleaseLine line;
  std::vector<std::string> gpus;
  std::vector<std::string> distributions;
  std::string image;

  // Returns AMD's development image for a release of the series, or an empty string.
  std::string image_for(const std::string& version) const;
};

// Returns them in the order of preference. If `wanted` is a version that is newer than all, a last one stands for it.
std::vector<Release> releases(const data::DataFiles& data, const std::string& wanted = "");

}  // namespace gfxstack::catalogue
