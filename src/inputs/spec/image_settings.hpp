#pragma once

#include <optional>
#include <string>
#include <vector>

#include "inputs/spec/serving_settings.hpp"
#include "inputs/spec/values.hpp"

namespace gfxstack::spec {

// The table [image].
struct ImageSettings {
  Pairs env;
  Pairs labels;
  std::vector<std::pair<std::string, util::Path>> files;
  std::vector<std::string> remove;  // patterns for whole paths
  std::string user;
  std::string workdir;
  std::optional<std::vector<std::string>> entrypoint;
  std::optional<std::vector<std::string>> cmd;
  std::vector<std::string> run;
  std::vector<std::string> test;
  std::vector<std::string> gpu_test;
  std::vector<std::string> warm;
  ServingSettings serving;
  std::string slim;  // "data", "all", "run-time", or empty
  bool selftest = false;
  bool guard = false;
};

ImageSettings read_image_settings(const Field& table);

}  // namespace gfxstack::spec
