#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "domain/data/data_files.hpp"

namespace gfxstack::catalogue {

struct HostCondition {
  std::vector<std::string> gpus;
  std::string rocm;
  std::string library;
  std::string kernel;
  std::string driver;
  std::optional<std::uint64_t> scheduler_firmware;
  std::string variable;
  std::vector<std::string> values;
  std::string site;
  std::string device;
  bool wsl = false;
};

// A table of data/known-bad.toml, which explains the fields.
struct KnownBad {
  std::string name;
  std::string effect;
  std::string remedy;
  std::string severity;
  std::string found_by;
  std::string source;

  bool has_condition = false;
  std::vector<std::string> gpus;
  std::string rocm;
  std::string package;
  std::string library;
  std::string unless;
  std::optional<HostCondition> on_host;
  bool stops_guard = false;
};

std::vector<KnownBad> known_bad(const data::DataFiles& data);

}  // namespace gfxstack::catalogue
