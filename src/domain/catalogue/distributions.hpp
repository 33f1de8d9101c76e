#pragma once

#include <map>
#include <string>
#include <vector>

#include "domain/data/data_files.hpp"

namespace gfxstack::catalogue {

// A row of data/distributions.toml, which explains the fields. One that is not there has only a name and a manager.
struct Distribution {
  std::string name;
  std::string manager = "apt";
  std::string codename;
  std::string glibc;
  std::string rocm;
  std::vector<std::string> pythons;
  std::vector<std::string> images;
  std::map<std::string, std::string> amd;
};

std::vector<Distribution> distributions(const data::DataFiles& data);

// The names that a package manager has for the needs of data/system-packages.toml, without repeats.
std::vector<std::string> system_packages(const std::vector<std::string>& needs, const std::string& manager,
                                         const std::string& python, const data::DataFiles& data);

}  // namespace gfxstack::catalogue
